import pytest
import torch
from hypothesis import strategies as st

import harness
from tests.library.drawing import assert_near, examples, padded, uniform

PATTERNS = {
    "ReduceSum": torch.sum,
    "ReduceMean": torch.mean,
    "ReduceProd": torch.prod,
    "ReduceMax": torch.amax,
    "ReduceMin": torch.amin,
    "ReduceAny": torch.any,
    "ReduceAll": torch.all,
}
PRELUDE = "constexpr CumSumConfig down = {false, false, true}, across = {true, false, false};"
CALLS = {
    name: f"""uint32_t shape[] = {{a, b}};
        c ? {name}<T, Pattern::Reduce::AR>(t[1], t[0], tmp, shape, true)
          : {name}<T, Pattern::Reduce::RA>(t[1], t[0], shape, true)"""
    for name in PATTERNS
} | {
    "Sum": "Sum(t[1], t[0], SumParams{a, b, c})",
    "Mean": "Mean<T, float>(t[1], t[0], tmp, {a, b, c})",
    "CumSum": """c ? CumSum<T, across>(t[1], t[2], t[0], {a, b}) : CumSum<T, down>(t[1],
            t[2], t[0], tmp, {a, b})""",
    "ReduceXorSum": "ReduceXorSum(as<int16_t>(2), as<int16_t>(0), as<int16_t>(1), a)",
    "partly defined": """auto x = tmp.ReinterpretCast<T>(); Duplicate(x, T(1), b);
        Sum(t[1], x, SumParams{1, 64, a})""",
    "running over a gap": """auto x = tmp.ReinterpretCast<T>(); Duplicate(x, T(1), 12);
        Duplicate(x[16], T(1), 16);
        c ? CumSum<T, across>(x[32], x[64], x, {2, 16}) : CumSum<T, down>(x[32], x[64], x, {2, 16});
        PipeBarrier<PIPE_ALL>(); Adds(t[1], x[32 + b], T(0), a)""",
    "any byte": """uint32_t shape[] = {a, b}; auto x = as<uint8_t>(0), z = as<uint8_t>(1);
        c ? ReduceAny<uint8_t, Pattern::Reduce::AR>(z, x, shape, true)
          : ReduceAny<uint8_t, Pattern::Reduce::RA>(z, x, shape, true)""",
    "pattern over a gap": """auto x = tmp.ReinterpretCast<T>(); Duplicate(x, T(1), 28);
        uint32_t shape[] = {2, 16};
        c ? ReduceSum<T, Pattern::Reduce::AR>(x[32], x, shape, true)
          : ReduceSum<T, Pattern::Reduce::RA>(x[32], x, shape, true);
        PipeBarrier<PIPE_ALL>(); Adds(t[1], x[32], T(0), a)""",
    "sum of integers": """Sum(as<int32_t>(1), as<int32_t>(0), SumParams{1, 8, 8});
        t[0].GetValue(1 << 20)""",
    "reused source": """uint32_t shape[] = {8, 8};
        ReduceSum<T, Pattern::Reduce::RA, true>(t[1], t[0], shape, true)""",
}
ROWS, COLUMNS = st.integers(1, 12), st.integers(1, 160)


@pytest.mark.parametrize("name", ["Sum", "Mean"])
@examples(rows=ROWS, columns=COLUMNS)
def test_along_rows(call, name, dtype, rows, columns):
    x = uniform(dtype, rows, columns)
    stored = padded(x, 99)
    got = call(name, dtype, stored, a=rows, b=stored.shape[1], c=columns)(1, rows)
    reduce = getattr(torch, name.lower())
    assert_near(got, reduce(x.double(), 1), scale=reduce(x.double().abs(), 1).max().item())


@pytest.mark.parametrize("name", PATTERNS)
@examples(dtype=st.just(torch.float32), rows=ROWS, columns=COLUMNS, axis=st.sampled_from([0, 1]))
def test_pattern(call, name, dtype, rows, columns, axis):
    x = uniform(dtype, rows, columns, low=-2, high=2)
    if name in ("ReduceAny", "ReduceAll"):
        x = (x > (1.8 if name == "ReduceAny" else -1.8)).to(dtype)
    expected = PATTERNS[name](x.double(), axis)
    got = call(name, dtype, padded(x, 99), a=rows, b=columns, c=axis)(1, len(expected))
    cancels = name in ("ReduceSum", "ReduceMean")
    scale = PATTERNS[name](x.abs(), axis).max().item() if cancels else 0
    assert_near(got, expected, scale, units=2 if cancels else 20)


@pytest.mark.parametrize("axis", [0, 1])
def test_patterns_of_narrow_types(call, axis):
    x, shape = uniform(torch.float16, 7, 37), {"a": 7, "b": 37, "c": axis}
    x[3, 5] = torch.nan
    got = call("ReduceMax", x.dtype, padded(x, 99), **shape)(1, x.shape[1 - axis])
    assert_near(got, x.amax(axis), units=0)
    flags = (x > 3.7).to(torch.uint8)
    got = call("any byte", x.dtype, padded(flags, 1), **shape)
    assert got(1, x.shape[1 - axis], dtype=torch.uint8).equal(flags.any(axis))


@pytest.mark.parametrize(("axis", "expected"), [(0, [2] * 12), (1, [16])])
def test_a_pattern_is_defined_where_its_whole_line_is(call, axis, expected):
    count = len(expected)
    assert call("pattern over a gap", torch.float32, a=count, c=axis)(1, count).tolist() == expected
    with pytest.raises(harness.KernelFault, match="uninitialized"):
        call("pattern over a gap", torch.float32, a=count + 1, c=axis)


@pytest.mark.parametrize(
    ("rows", "columns", "kind"),
    [(0, 8, "bad-parameter"), (1 << 31, 8, "out-of-bounds"), (1 << 31, 1 << 31, "out-of-bounds")],
)
def test_a_pattern_checks_its_shape(call, rows, columns, kind):
    with pytest.raises(harness.KernelFault, match=kind):
        call("ReduceSum", torch.float32, a=rows, b=columns, c=1)


@examples(rows=ROWS, blocks=st.integers(1, 8), axis=st.sampled_from([0, 1]))
def test_cumulative_sum(call, dtype, rows, blocks, axis):
    x = uniform(dtype, rows, 16 * blocks)
    after, expected = (
        call("CumSum", dtype, x, a=rows, b=16 * blocks, c=axis),
        x.double().cumsum(axis),
    )
    assert_near(after(1, *x.shape), expected, scale=100)
    assert_near(after(2, 16 * blocks), expected[-1] * (axis == 0), scale=100)


@examples(dtype=st.just(torch.int16), count=st.integers(1, 2000))
def test_xor_sum_saturates(call, dtype, count):
    x, y = torch.randint(0, 100, (2, count), dtype=dtype)
    assert call("ReduceXorSum", dtype, x, y, a=count)(2, 1) == (x ^ y).sum().clamp(max=32767)


def test_only_the_elements_that_are_summed_need_be_defined(call):
    assert call("partly defined", torch.float32, a=20, b=20)(1, 1) == 20
    with pytest.raises(harness.KernelFault, match="uninitialized"):
        call("partly defined", torch.float32, a=21, b=20)


@pytest.mark.parametrize(
    ("axis", "row", "expected"), [(1, 0, range(1, 13)), (1, 1, range(1, 17)), (0, 1, [2] * 12)]
)
def test_a_running_sum_is_defined_up_to_its_first_gap(call, axis, row, expected):
    count, where = len(expected), {"b": 16 * row, "c": axis}
    got = call("running over a gap", torch.float32, a=count, **where)(1, count)
    assert got.tolist() == list(expected)
    with pytest.raises(harness.KernelFault, match="uninitialized"):
        call("running over a gap", torch.float32, a=13, b=16 * (axis == 0), c=axis)


def test_a_reused_source_is_lost(call):
    with pytest.raises(harness.KernelFault, match="uninitialized"):
        call("reused source", torch.float32)


@pytest.mark.parametrize(("inner", "n"), [(12, 12), (8, 9), (8, 0)])
def test_sum_checks_its_shape(call, inner, n):
    with pytest.raises(harness.KernelFault, match="bad-parameter"):
        call("Sum", torch.float32, a=1, b=inner, c=n)


def test_a_pattern_sum_of_half_is_unsupported(call):
    with pytest.raises(harness.KernelFault, match="unsupported-on-product"):
        call("ReduceSum", torch.float16, a=1, b=16)


def test_a_run_ends_at_a_sum_of_integers(call):
    with pytest.raises(harness.KernelFault) as raised:
        call("sum of integers", torch.float32)
    assert [finding.kind for finding in raised.value.findings] == ["unsupported-on-product"]
