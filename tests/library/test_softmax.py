import math

import pytest
import torch
from hypothesis import strategies as st

import harness
from tests.library.drawing import assert_near, examples, padded, uniform

PRELUDE = """
#define SHAPE SoftMaxTiling(), SoftMaxShapeInfo{a, b, a, c}
#define F(slot) as<float>(slot)
constexpr SoftmaxConfig compact = {false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};"""
CALLS = {
    "SoftMax": """SoftMax(t[1], t[2], t[3], t[0], SHAPE); SoftMax(t[4], t[0], tmp, SHAPE);
        SimpleSoftMax(t[5], t[2], t[3], t[0], SHAPE);
        LogSoftMax(t[6], t[7], t[8], t[0], tmp, {}, {a, b, a, c})""",
    "NZ": "SoftMax<half, false, false, true>(as<half>(1), F(2), F(3), as<half>(0), SHAPE)",
    "attached shape": """uint32_t shape[] = {1, a, b}; t[0].SetShapeInfo(ShapeInfo(3, shape));
        SoftMax(t[1], t[0], {})""",
    "Flash": """SoftMaxShapeInfo shape{a, b, a, c};
        SoftmaxFlash(t[2], t[4], t[5], t[0], t[6], t[4], t[5], {}, false, shape);
        SoftmaxFlash(t[3], t[4], t[5], t[1], t[6], t[4], t[5], tmp, {}, true, shape)""",
    "FlashV2": """SoftmaxFlashV2<T, false>(t[2], t[4], t[5], t[0], t[6], t[4], t[5], SHAPE);
        SoftmaxFlashV2<T, true>(t[3], t[4], t[5], t[1], t[6], t[4], t[5], tmp, SHAPE)""",
    "compact": """SoftmaxFlashV2<T, false, false, false, false, compact>(t[2], t[4], t[5],
            t[0], t[6], t[4], t[5], SHAPE);
        SoftmaxFlashV2<T, true, false, false, false, compact>(t[3], t[7], t[4], t[5], t[1],
            t[6], t[4], t[5], SHAPE)""",
    "FlashV3": """SoftMaxParams by{8, 512, 8, 512, 1, 8, 0.5f};
        SoftmaxFlashV3<half, float>(as<half>(2), F(7), F(4), F(5), as<half>(0),
            as<half>(6), F(7), F(4), F(5), {}, by);
        by.loopCnt = 2;
        SoftmaxFlashV3<half, float, true>(as<half>(3), F(7), F(4), F(5), as<half>(1),
            as<half>(6), F(7), F(4), F(5), tmp, {}, by)""",
    "Grad": """SoftmaxGrad(t[2], t[1], t[0], {}, false, {a, b, a, c});
        SoftmaxGradFront(t[3], t[1], t[0], tmp, SHAPE)""",
    "Adjust": """as<bool>(2).SetValue(0, AdjustSoftMaxRes<T, float>(t[0], F(1), d, T(7),
            {a, b, a, c}))""",
    "part defined": """auto x = tmp.ReinterpretCast<T>();
        Adds(x, t[0], T(0), d); SoftMax(x[64], x, SHAPE); Adds(t[1], x[64], T(0), e)""",
    "short tmp": "SoftMax(t[1], t[0], tmp[65536 - 256], SHAPE)",
}
ROWS, COLUMNS = st.integers(1, 12), st.integers(1, 160)


def run(call, name, *matrices):
    """Returns functions that give a slot as a matrix, and as a value for each row."""
    (rows, columns), dtype = matrices[0].shape, matrices[0].dtype
    stored = [padded(matrix, 9) for matrix in matrices]
    pitch, copies = stored[0].shape[1], 1 if name == "compact" else 32 // dtype.itemsize
    after = call(name, dtype, *stored, a=rows, b=pitch, c=columns)
    return lambda slot: after(slot, rows, pitch)[:, :columns], lambda slot: after(
        slot, rows, copies
    )


@examples(rows=ROWS, columns=COLUMNS)
def test_softmax(call, dtype, rows, columns):
    x = uniform(dtype, rows, columns)
    matrix, each = run(call, "SoftMax", x)
    x, peak = x.double(), x.double().amax(1, keepdim=True)
    for slot in 1, 4, 5:
        assert_near(matrix(slot), x.softmax(1), units=8)
    assert_near(each(2), (x - peak).exp().sum(1, keepdim=True), units=4)
    assert_near(each(3), peak)
    assert_near(matrix(6), x.log_softmax(1) / math.log(10), scale=1, units=4)


@examples(dtype=st.just(torch.float16), strips=st.integers(1, 5))
def test_nz_with_float_statistics(call, dtype, strips):
    x = uniform(dtype, 16, 16 * strips)
    after = call(
        "NZ", dtype, x.view(16, strips, 16).transpose(0, 1), a=16, b=16 * strips, c=16 * strips
    )
    assert_near(after(1, strips, 16, 16).transpose(0, 1).flatten(1), x.double().softmax(1))
    assert_near(after(3, 16, 8, dtype=torch.float32), x.amax(1, keepdim=True))


def test_the_shape_can_come_with_the_tensor(call):
    x = uniform(torch.float32, 3, 24)
    assert_near(
        call("attached shape", x.dtype, x, a=3, b=24)(1, 3, 24), x.double().softmax(1), units=8
    )


@pytest.mark.parametrize("name", ["Flash", "FlashV2", "compact"])
@examples(rows=ROWS, columns=COLUMNS)
def test_two_halves_make_the_whole_softmax(call, name, dtype, rows, columns):
    x = uniform(dtype, rows, 2 * columns)
    matrix, each = run(call, name, *x.chunk(2, 1))
    got = torch.cat([matrix(2) * each(6)[:, :1], matrix(3)], 1)
    assert_near(got if name == "Flash" else got / each(4)[:, :1], x.double().softmax(1), units=10)
    if name == "compact":
        assert_near(each(7), x[:, columns:].amax(1, keepdim=True))


@examples(dtype=st.just(torch.float16), offset=st.integers(-3, 3))
def test_flash_v3_undoes_a_shift_by_half_of_each_mean(call, dtype, offset):
    x = uniform(torch.float64, 8, 1024, low=-1, high=1) + offset * (torch.arange(1024) // 64 % 3)
    parts = x.view(8, 16, 64)
    shifted = (parts - 0.5 * parts.mean(2, keepdim=True)).flatten(1).to(dtype)
    after = call("FlashV3", dtype, *shifted.chunk(2, 1))
    got = torch.cat([after(2, 8, 512) * after(6, 8, 16)[:, :1], after(3, 8, 512)], 1)
    total = after(4, 8, 8, dtype=torch.float32)[:, :1]
    assert_near(got, x.softmax(1) * total, units=10)


@examples(rows=ROWS, columns=COLUMNS)
def test_gradient(call, dtype, rows, columns):
    y, grad = (
        uniform(torch.float64, rows, columns).softmax(1).to(dtype),
        uniform(dtype, rows, columns),
    )
    matrix, each = run(call, "Grad", y, grad)
    expected = torch._softmax_backward_data(grad.double(), y.double(), 1, torch.float64)
    assert_near(matrix(2), expected, scale=4)
    assert_near(each(3), (grad.double() * y).sum(1, keepdim=True), scale=4)


@examples(rows=ROWS)
def test_adjust(call, dtype, rows):
    x, peak = uniform(dtype, rows, 32), torch.randint(0, 4, (rows, 1)).float()
    after = call("Adjust", dtype, x, peak.expand(rows, 8), a=rows, b=32, c=32, d=0x3F800000)
    assert torch.equal(after(0, rows, 32), torch.where(peak == 1, 7, x))
    assert after(2, 1, dtype=torch.bool) == (peak == 1).any()


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32])
def test_undefined_padding_stays_out_of_the_columns(call, dtype):
    x = uniform(dtype, 20)
    after = call("part defined", dtype, x, a=1, b=32, c=20, d=20, e=20)
    assert_near(after(1, 20), x.double().softmax(0), units=8)


@pytest.mark.parametrize(("defined", "used"), [(19, 1), (20, 21)], ids=["column", "padding"])
def test_a_result_of_undefined_elements_is_undefined(call, defined, used):
    with pytest.raises(harness.KernelFault, match="uninitialized"):
        call("part defined", torch.float16, a=1, b=32, c=20, d=defined, e=used)


@pytest.mark.parametrize(
    ("name", "pitch", "kind"),
    [
        ("SoftMax", 12, "bad-parameter"),
        ("SoftMax", 2**32 - 8, "out-of-bounds"),
        ("short tmp", 64, "capacity"),
    ],
)
def test_misuse(call, name, pitch, kind):
    with pytest.raises(harness.KernelFault, match=kind):
        call(name, torch.float32, a=2, b=pitch, c=pitch)
