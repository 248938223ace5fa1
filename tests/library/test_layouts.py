import pytest
import torch
import torch.nn.functional as F
from hypothesis import strategies as st

import harness
from tests.library.drawing import assert_near, examples, padded, uniform

PRELUDE = """
constexpr TransDataConfig toZ = {DataFormat::NCDHW, DataFormat::FRACTAL_Z_3D};
constexpr TransDataConfig fromZ = {DataFormat::FRACTAL_Z_3D, DataFormat::NCDHW};
constexpr TransDataConfig to6 = {DataFormat::NCDHW, DataFormat::NDC1HWC0};
constexpr TransDataConfig from6 = {DataFormat::NDC1HWC0, DataFormat::NCDHW};
template <const TransDataConfig& there, const TransDataConfig& back>
void RoundTrip(uint32_t n, uint32_t c, uint32_t d, uint32_t h, uint32_t w) {
    auto plain = MakeLayout(MakeShape(n, c, d, h, w), MakeStride());
    using Five = decltype(plain);
    TransData<there>(as<half>(1), as<half>(0), TransDataParams<Five, int>{plain});
    TransData<back>(as<half>(2), as<half>(1), tmp, TransDataParams<int, Five>{0, plain});
}"""
CALLS = {
    "Arange": "Arange(t[0], T(s), T(0.25), a); ArithProgression<int32_t>(as<int32_t>(1), -7, b, a)",
    "Broadcast": """uint32_t to[] = {a, b}, column[] = {a, 1}, row[] = {1, b};
        c ? BroadCast<T, 2, 1>(t[1], t[0], to, column) : Broadcast<T, 2, 0>(t[1], t[0], to,
            row, tmp)""",
    "Broadcast one": "uint32_t to[] = {a}, from[] = {1}; Broadcast<T, 1, 0>(t[1], t[0], to, from)",
    "Broadcast part": """auto x = tmp.ReinterpretCast<T>(); Duplicate(x, T(3), 2);
        uint32_t to[] = {8, 5}, from[] = {8, 1}; Broadcast<T, 2, 1>(x[8], x, to, from);
        Adds(t[1], x[8], T(0), a)""",
    "Pad": "Pad(t[1], t[0], PadParams(d, e, 7), PadTiling{a, b, c})",
    "UnPad": "UnPad(t[1], t[0], UnPadParams(0, c), tmp, UnPadTiling{a, b})",
    "Transpose": "Transpose(t[1], t[0], TransposeType(e), ConfusionTransposeTiling{a, b, c, d})",
    "FRACTAL_Z_3D": "RoundTrip<toZ, fromZ>(a, b, c, d, e)",
    "NDC1HWC0": "RoundTrip<to6, from6>(a, b, c, d, e)",
    "Select": """SelectWithBytesMaskShapeInfo shape{a, b, c};
        Select<T, uint8_t, false>(t[2], t[0], T(s), as<uint8_t>(1), tmp, shape);
        SelectWithBytesMask<T, uint8_t, false>(t[3], T(s), t[0], as<uint8_t>(1), tmp, shape)""",
    "DropOut": "DropOut(t[2], t[0], as<uint8_t>(1), s, DropOutShapeInfo{a, b, c})",
}
ROWS, BLOCKS = st.integers(1, 12), st.integers(1, 4)


@examples(count=st.integers(1, 400), step=st.integers(0, 1000))
def test_arange(call, dtype, count, step):
    after, index = call("Arange", dtype, a=count, b=step, s=-3), torch.arange(count)
    assert torch.equal(after(0, count), (index / 4 - 3).to(dtype))
    assert torch.equal(after(1, count, dtype=torch.int32), index * step - 7)


@examples(rows=ROWS, columns=st.integers(1, 70), blocks=BLOCKS)
def test_broadcast(call, dtype, rows, columns, blocks):
    column, row = uniform(dtype, rows, 1), uniform(dtype, 1, 16 * blocks)
    got = call("Broadcast", dtype, column, a=rows, b=columns, c=1)(1, rows, columns)
    assert torch.equal(got, column.expand(rows, columns))
    got = call("Broadcast", dtype, row, a=rows, b=16 * blocks)(1, rows, 16 * blocks)
    assert torch.equal(got, row.expand(rows, -1))
    assert (call("Broadcast one", dtype, row, a=columns)(1, columns) == row[0, 0]).all()


def test_a_broadcast_is_defined_where_its_source_is(call):
    assert call("Broadcast part", torch.float32, a=10)(1, 10).tolist() == [3] * 10
    with pytest.raises(harness.KernelFault, match="uninitialized"):
        call("Broadcast part", torch.float32, a=11)


def test_a_row_to_broadcast_must_be_whole_blocks(call):
    with pytest.raises(harness.KernelFault, match="multiple of 32 B"):
        call("Broadcast", torch.float32, a=2, b=12)


@examples(blocks=BLOCKS, left=st.integers(0, 3), right=st.integers(1, 4))
def test_pad_and_unpad(call, dtype, blocks, left, right):
    width = 16 * blocks
    x, whole = uniform(dtype, 16, width - left - right), uniform(dtype, 16, width)
    got = call("Pad", dtype, x, a=16, b=x.shape[1], c=x.shape[1], d=left, e=right)(1, 16, width)
    assert torch.equal(got, F.pad(x, (left, right), value=7))
    got = call("Pad", dtype, whole, a=16, b=width, c=width - right, e=right)(1, 16, width)
    assert torch.equal(got, F.pad(whole[:, :-right], (0, right), value=7))
    got = call("UnPad", dtype, whole, a=16, b=width, c=right)(1, 16, width - right)
    assert torch.equal(got, whole[:, :-right])


def nz(x):
    x = F.pad(x, (0, -x.shape[-1] % 16))
    return x.unflatten(-1, (-1, 16)).transpose(-3, -2)


@pytest.mark.parametrize("scene", range(1, 8))
@examples(dtype=st.just(torch.float16), batch=st.integers(1, 2), heads=st.integers(1, 3))
def test_transpose(call, scene, dtype, batch, heads):
    batch, heads = (1, 16) if scene == 2 else (batch, heads)
    width = 16 if scene == 2 else 32
    by_head = uniform(dtype, batch, heads, 16, width)
    by_token = by_head.transpose(1, 2)
    source, expected = {
        1: (nz(by_head), by_token),
        2: (nz(by_head), nz(by_token)),
        3: (nz(by_token.flatten(2)), nz(by_head)),
        4: (nz(by_token.flatten(2)), by_head),
        5: (nz(by_head), by_token.flatten(2)),
        6: (nz(by_head), nz(by_token.flatten(2))),
        7: (by_head[0, 0], by_head[0, 0].T),
    }[scene]
    after = call("Transpose", dtype, source, a=batch, b=heads, c=16, d=width, e=scene)
    assert torch.equal(after(1, *expected.shape), expected)


@pytest.mark.parametrize("name", ["FRACTAL_Z_3D", "NDC1HWC0"])
@examples(dtype=st.just(torch.float16), n=st.integers(1, 3), c=st.integers(1, 32), w=BLOCKS)
def test_trans_data(call, name, dtype, n, c, w):
    x = uniform(dtype, n, c, 2, w)
    after = call(name, dtype, padded(x), a=n, b=c, c=2, d=1, e=w)
    blocked = F.pad(x, (0, 0, 0, 0, 0, -c % 16)).unflatten(1, (-1, 16))
    if name == "NDC1HWC0":
        expected = torch.einsum("nakdw->ndawk", blocked)
    else:
        expected = F.pad(torch.einsum("nakdw->dawnk", blocked), (0, 0, 0, 16 - n))
    assert torch.equal(after(1, *expected.shape), expected)
    assert torch.equal(after(2, *padded(x).shape)[..., :w], x)


@examples(rows=ROWS, blocks=BLOCKS)
def test_select_with_bytes(call, dtype, rows, blocks):
    x = uniform(dtype, rows, 16 * blocks)
    mask = torch.randint(0, 3, x.shape, dtype=torch.uint8)
    after = call(
        "Select", dtype, x, padded(mask), a=rows, b=16 * blocks, c=padded(mask).shape[1], s=9
    )
    assert torch.equal(after(2, *x.shape), torch.where(mask != 0, 9, x))
    assert torch.equal(after(3, *x.shape), torch.where(mask != 0, x, 9))


@examples(rows=ROWS, blocks=BLOCKS, bits=st.booleans())
def test_drop_out(call, dtype, rows, blocks, bits):
    x = uniform(dtype, rows, 32 * blocks)
    keep = mask = torch.randint(0, 2, x.shape, dtype=torch.uint8)
    if bits:
        mask = (keep.reshape(rows, -1, 8) * 2 ** torch.arange(8)).sum(-1).to(torch.uint8)
    after = call("DropOut", dtype, x, mask, a=rows, b=x.shape[1], c=mask.shape[1], s=0.75)
    assert_near(after(2, *x.shape), x.double() * keep / 0.75)


FILL = """\
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void fill(GM_ADDR y, uint32_t count, uint32_t reuse) {
    TPipe pipe;
    GlobalTensor<float> out;
    out.SetGlobalBuffer((__gm__ float*)y);
    InitGlobalMemory(out, count, 1.5f);
    if (reuse == 1) {
        SetFlag<HardEvent::MTE3_V>(EVENT_ID0);
        WaitFlag<HardEvent::MTE3_V>(EVENT_ID0);
    }
    if (reuse) InitOutput<float>(out[count - 1], 1);
}"""


def test_fill_goes_through_ub(tmp_path):
    (tmp_path / "fill.cpp").write_text(FILL)
    fill = harness.load(tmp_path / "fill.cpp", product="a2")[1]
    for count in 1, 13, 100_000:
        y = torch.empty(count)
        fill(harness.Out(y), count, 1)
        assert y.tolist() == [1.5] * (count - 1) + [0]
    with pytest.raises(harness.KernelFault, match="pipe-race"):
        fill(harness.Out(y), count, 2)
    with pytest.raises(harness.KernelFault, match="out-of-bounds"):
        fill(harness.Out(y), 2**32 - 1, 0)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("Arange", {"a": 2**31 - 1}), ("Broadcast one", {"a": 2**32 - 1})],
)
def test_a_garbage_size_is_out_of_bounds_before_anything_that_large_is_made(call, name, sizes):
    with pytest.raises(harness.KernelFault, match="out-of-bounds"):
        call(name, torch.float32, **sizes)
