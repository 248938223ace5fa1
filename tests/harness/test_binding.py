import numpy as np
import pytest
import torch
from hypothesis import strategies as st

from device_model.findings import ModelError
from device_model.operators import Attribute, Port
from harness import strategies
from harness.binding.evaluating import Golden
from harness.cases import Case
from harness.options import read_options


def problem(report):
    assert report.verdict == "error"
    return f"{report.findings[0].message}\n{report.findings[0].help}"


def test_muls_finds_its_scalar(fake, run_check):
    attribute = fake(lambda x, k: x * k, "x", attributes=[Attribute("k", "float", 2.0)])
    tensor = fake(lambda x, y: x * y[0])
    built_in = fake(lambda x: x * 3, "x")
    assert run_check(attribute, "muls", cases=9).verdict == "pass"
    assert run_check(tensor, "muls", cases=9).verdict == "pass"
    assert run_check(built_in, "muls", cases=3, attr="scalar=3").verdict == "pass"
    assert "--attr scalar=" in problem(run_check(built_in, "muls"))


def test_muls_catches_a_kernel_that_ignores_its_attribute(fake, run_check):
    operator = fake(lambda x, k: x * 2.5, "x", attributes=[Attribute("k", "float", 2.5)])
    assert run_check(operator, "muls", cases=5).verdict == "fail"


def test_an_unclear_binding_shows_the_reference_to_write(fake, run_check):
    operator = fake(lambda x, y, alpha: x + y, attributes=[Attribute("alpha", "float")])
    for ref, options in [
        (lambda x, y, alpha: x + y, {}),
        (lambda x, y: x + y, {"attr": "alpha=1"}),
        (lambda x, y, alpha: (x, y), {"attr": "alpha=1"}),
        (torch.relu, {"attr": "alpha=1", "cases": 1}),
    ]:
        assert "def reference(x, y, *, alpha):" in problem(run_check(operator, ref, **options))


def test_attributes_are_typed_and_can_be_drawn(fake, run_check):
    declared = [Attribute("n", "int"), Attribute("axes", "list[int]"), Attribute("mode", "str")]
    operator = fake(lambda x, n, axes, mode: x * n, "x", attributes=declared)
    options = {"attr": ["axes=1", "mode=7"], "range": "n=2:5", "cases": 12, "shape": 4}
    assert run_check(operator, lambda x, n, **_: x * n, **options).verdict == "pass"
    assert {call.attributes["n"] for call in operator.calls} == {2, 3, 4, 5}
    assert operator.calls[0].attributes == {"n": 2, "axes": [1], "mode": "7"}


def test_values_have_both_signs_within_the_domain(fake, run_check):
    operator = fake(lambda x, y: x * np.sqrt(y))
    assert run_check(operator, lambda x, y: x * y.sqrt(), shape=999).verdict == "pass"
    x, y = operator.calls[0].inputs
    assert x.min() < 0 < y.min()


def test_an_integer_divisor_is_never_zero(fake, run_check):
    operator = fake(np.floor_divide, dtypes=["int8"])
    report = run_check(operator, torch.floor_divide, shape=999)
    assert (report.verdict, report.tried[0].skipped) == ("pass", 0)


def test_a_reference_cannot_change_the_kernels_inputs(fake, run_check):
    operator = fake(np.add, dtypes=["float64", "int64"])
    assert run_check(operator, lambda x, y: x.add_(y), shape=9).verdict == "pass"


def test_signatures(fake, run_check):
    operator = fake(np.matmul, dtypes=["float32"])
    options = {"signature": "(m,16*k),(16*k,n)->(m,n)", "cases": 20}
    assert run_check(operator, torch.matmul, **options).verdict == "pass"
    assert all(call.inputs[1].shape[0] % 16 == 0 for call in operator.calls)

    def tiled(x, y):
        return x + np.resize(y, np.broadcast_shapes(x.shape, y.shape))

    assert run_check(fake(tiled), "add", signature="broadcast", cases=60).verdict == "fail"


def test_optional_and_list_inputs(fake, run_check):
    ports = [Port("xs", "list"), Port("bias", "optional")]

    def total(xs, bias=None):
        return sum(xs) + (0 if bias is None else bias)

    operator = fake(total, ports, dtypes=["int32"])
    assert run_check(operator, total, cases=25).verdict == "pass"
    assert {len(call.inputs[0]) for call in operator.calls} == {1, 2, 3}
    assert {call.inputs[1] is None for call in operator.calls} == {True, False}


@pytest.mark.parametrize("inout", ["z", "x", "z=x"])
def test_inout(fake, run_check, inout):
    operator = fake(np.add)
    run_check(operator, "add", inout=inout, cases=1)
    assert operator.calls[0].aliases == {0: 0}


@st.composite
def gathers(draw):
    n = draw(st.integers(1, 300))
    index = draw(strategies.tensors(st.integers(1, 50), "int64", range=(0, n - 1)))
    return draw(strategies.tensors(n, "float32")), index, {"scale": draw(st.integers(1, 3))}


def test_a_strategy_draws_tensors_and_attributes_and_is_shrunk(fake, run_check):
    def check(kernel):
        row, scale = ("float16", "int32", "float16"), Attribute("scale", "int")
        operator = fake(kernel, dtypes=[row], attributes=[scale])
        return run_check(operator, lambda x, i, scale: x[i] * scale, inputs=gathers, cases=40)

    assert check(lambda x, i, scale: x[i] * scale).verdict == "pass"
    (finding,) = check(lambda x, i, scale: x[i] * scale + (len(i) > 7)).findings
    assert finding.case.shapes == ((1,), (8,))
    restored = Case.from_json(finding.case.to_json())
    assert all(map(torch.equal, restored.tensors, finding.case.tensors, strict=True))


def test_a_reference_file_as_people_save_it(fake, run_check, tmp_path):
    file = tmp_path / "my ref.py"
    file.write_bytes("\ufeff# 加法\r\ndef golden(x, y):\r\n    return x + y\r\n".encode())
    assert run_check(fake(np.add), f"{file}:golden", cases=2).verdict == "pass"
    assert "has no 'other'" in problem(run_check(fake(np.add), f"{file}:other"))
    assert "cannot find 'torch.ad'" in problem(run_check(fake(np.add), "torch.ad"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shape": "8,x2"}, "not a shape"),
        ({"shape": "100000,100000,100000"}, "over the limit of"),
        ({"range": "x=3:1"}, "LO <= HI"),
        ({"cases": 0}, "above 0"),
        ({"product": "910z"}, "unknown product"),
        ({"colour": 1}, "unknown option"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(ModelError, match=message):
        read_options("Fake", "add", **options)


@pytest.mark.parametrize("function", [torch.nn.functional.conv2d, torch.conv_transpose2d])
def test_a_large_convolution_is_done_a_few_samples_at_a_time(function):
    x, weight = torch.randn(40, 4, 64, 64), torch.randn(4, 4, 3, 3)
    with torch.profiler.profile(record_shapes=True) as profile:
        result = Golden(function).exact([x, weight])
    torch.testing.assert_close(result, function(x.double(), weight.double()))
    calls = [event for event in profile.events() if event.name == "aten::convolution"]
    assert {event.input_shapes[0][0] for event in calls} == {8}
