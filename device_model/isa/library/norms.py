"""The normalisations, their gradients, and Welford's running mean and variance."""

import numpy as np

from device_model.isa.library.calls import Work, library
from device_model.isa.library.functions import FLOATS, USUAL
from device_model.isa.library.space import InPlace, LibraryCall
from device_model.isa.library.tracked import Tracked
from device_model.jit import Struct, struct
from device_model.machine.state import Tensor, item_size

MAX_DEEP_NORM_LENGTH = 2040


@struct
class NormShape(Struct):
    """`scale` is 1 / `columns`, unless the kernel's tiling says otherwise."""

    rows: int
    pitch: int
    columns: int
    scale: float


@struct
class Norm(LibraryCall):
    """A tensor with no address is left out."""

    shape: NormShape
    dst: Tensor
    src: Tensor
    gamma: Tensor
    beta: Tensor
    epsilon: float
    reuses_source: int
    mean: Tensor
    variance: Tensor
    inverse_deviation: Tensor


@struct
class ResidualNorm(Norm):
    sublayer: Tensor
    alpha: float


@struct
class GroupedNorm(Norm):
    """Each row is one channel of one sample."""

    channels: int
    groups: int


@struct
class NormGradient(Norm):
    grad: Tensor
    normalised: Tensor


@struct
class Welford(LibraryCall):
    new_mean: Tensor
    new_squares: Tensor
    mean: Tensor
    squares: Tensor
    length: int
    used: int
    scale: float
    src: Tensor  # the next samples, or at the end how many each lane has seen
    keeps_rest: int
    head_count: int
    tail_count: int
    mean_scale: float


def _matrix(work: Work, call: Norm, tensor: Tensor, copies: int = 2) -> Tracked:
    """The call works on at least a row at a time, in `copies` temporary rows."""
    shape = call.shape
    work.require(shape.rows and 0 < shape.columns <= shape.pitch, "a tiling that holds its shape")
    work.require_whole_blocks(tensor, shape.pitch)
    work.borrow(4 * copies * shape.rows * shape.pitch, 4 * copies * shape.pitch)
    return work.load(tensor, shape.rows, shape.pitch)


def _average(call: Norm, x: Tracked) -> Tracked:
    return x[:, : call.shape.columns].sum().apply(np.multiply, call.shape.scale)


def _inverse_deviation(call: Norm, variance: Tracked) -> Tracked:
    return variance.apply(np.add, call.epsilon).apply(np.sqrt).apply(np.reciprocal)


def _affine(work: Work, call: Norm, x: Tracked, *shape: int) -> Tracked:
    if call.gamma.address:
        x = x * work.load(call.gamma, *shape)
    return x + work.load(call.beta, *shape) if call.beta.address else x


def _finish(work: Work, call: Norm, y: Tracked, mean: Tracked, variance: Tracked) -> None:
    if call.reuses_source and item_size(call.src) == 4:
        work.destroy(call.src, y.data.size)
    work.store(call.dst, y)
    statistics = mean, variance, _inverse_deviation(call, variance)
    tensors = call.mean, call.variance, call.inverse_deviation
    for tensor, values in zip(tensors, statistics, strict=True):
        if tensor.address:
            work.store(tensor, values)


def _normalise_rows(work: Work, call: Norm, x: Tracked) -> None:
    mean = _average(call, x)
    centred = x - mean
    variance = _average(call, centred * centred)
    y = _affine(work, call, centred * _inverse_deviation(call, variance), call.shape.pitch)
    _finish(work, call, y, mean, variance)


@library("LayerNorm", FLOATS)
def layer_norm(work: Work, call: Norm) -> None:
    _normalise_rows(work, call, _matrix(work, call, call.src))


@library("DeepNorm", FLOATS)
def deep_norm(work: Work, call: ResidualNorm) -> None:
    work.require(call.shape.pitch <= MAX_DEEP_NORM_LENGTH, "rows of at most 2040 elements")
    x = _matrix(work, call, call.src) * call.alpha + _matrix(work, call, call.sublayer)
    _normalise_rows(work, call, x)


@library("RmsNorm", FLOATS)
def rms_norm(work: Work, call: Norm) -> None:
    x = _matrix(work, call, call.src, copies=1)
    y = x * _inverse_deviation(call, _average(call, x * x))
    work.store(call.dst, _affine(work, call, y, call.shape.pitch))


@library("Normalize", FLOATS, InPlace.WORKS)
def normalize(work: Work, call: Norm) -> None:
    x, rows = _matrix(work, call, call.src), call.shape.rows
    inverse = _inverse_deviation(call, work.load(call.variance, rows, 1))
    y = _affine(work, call, (x - work.load(call.mean, rows, 1)) * inverse, call.shape.pitch)
    work.store(call.dst, y)
    work.store(call.inverse_deviation, inverse)


@library("BatchNorm", FLOATS)
def batch_norm(work: Work, call: Norm) -> None:
    """Down the columns, with a gamma and a beta for each row."""
    x = _matrix(work, call, call.src)
    work.borrow(4 * x.data.size)
    mean = x.mean(0)
    variance = ((x - mean) * (x - mean)).mean(0)
    y = _affine(work, call, (x - mean) * _inverse_deviation(call, variance), call.shape.rows, 1)
    _finish(work, call, y, mean, variance)


@library("GroupNorm", {"a3 a2": "f16 f32"})
def group_norm(work: Work, call: GroupedNorm) -> None:
    shape, channels, groups = call.shape, call.channels, call.groups
    work.require(groups and channels % groups == 0, f"groups that divide its {channels} channels")
    x = _matrix(work, call, call.src).reshape(-1, channels // groups, shape.pitch)
    mean = x[..., : shape.columns].mean().mean(1)
    variance = ((x - mean) * (x - mean))[..., : shape.columns].mean().mean(1)
    y = ((x - mean) * _inverse_deviation(call, variance)).reshape(-1, channels, shape.pitch)
    _finish(work, call, _affine(work, call, y, channels, 1), mean, variance)


@library("LayerNormGrad", FLOATS)
def layer_norm_gradient(work: Work, call: NormGradient) -> None:
    x, rows = _matrix(work, call, call.src), call.shape.rows
    grad = _affine(work, call, _matrix(work, call, call.grad), call.shape.pitch)
    inverse = _inverse_deviation(call, work.load(call.variance, rows, 1))
    normalised = (x - work.load(call.mean, rows, 1)) * inverse
    along = _average(call, grad * normalised) * (normalised - _average(call, normalised))
    if call.reuses_source and item_size(call.src) == 4:
        work.destroy(call.src, x.data.size)
    work.store(call.dst, (grad - _average(call, grad) - along) * inverse)
    work.store(call.normalised, normalised)


@library("LayerNormGradBeta", FLOATS)
def parameter_gradients(work: Work, call: NormGradient) -> None:
    grad, normalised = _matrix(work, call, call.grad), _matrix(work, call, call.normalised)
    if call.reuses_source and item_size(call.grad) == 4:
        work.destroy(call.grad, grad.data.size)
    work.store(call.gamma, (grad * normalised).sum(0))
    work.store(call.beta, grad.sum(0))


@library("WelfordUpdate", FLOATS)
def welford_update(work: Work, call: Welford) -> None:
    work.require_whole_blocks(call.src, call.length)
    work.require(0 < call.used <= call.length, "an abComputeLength from 1 to abLength")
    work.borrow(4 * call.used, 256)
    count = call.length if call.keeps_rest else call.used
    x, mean, squares = (work.load(tensor, count) for tensor in (call.src, call.mean, call.squares))
    new_mean = mean + (x - mean) * call.scale
    used = Tracked(np.arange(count) < call.used)
    work.store(call.new_mean, used.choose(new_mean, mean))
    work.store(call.new_squares, used.choose(squares + (x - mean) * (x - new_mean), squares))


@library("WelfordFinalize", {USUAL: "f32"})
def welford_finalize(work: Work, call: Welford) -> None:
    """`used` lanes have seen `head_count` samples and the rest `tail_count`, unless `src` says."""
    work.require_whole_blocks(call.mean, call.length)
    work.borrow(4 * call.length, 256)
    if call.src.address:
        counts = work.load(call.src, call.length)
    else:
        counts = Tracked(
            np.where(np.arange(call.length) < call.used, call.head_count, call.tail_count)
        )
    means, squares = work.load(call.mean, call.length), work.load(call.squares, call.length)
    mean = (means * counts).sum() * call.mean_scale
    work.store(call.new_mean, mean)
    work.store(
        call.new_squares, (squares + counts * (means - mean) * (means - mean)).sum() * call.scale
    )
