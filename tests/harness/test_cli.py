import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness.cli import commands, main

ROOT = Path(__file__).parents[2]
ADD = str(ROOT / "examples" / "AddTailBug")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere", "--ref", "add"], "nowhere"),
        ([ADD, "--ref", "ad"], "cannot find 'ad'"),
        ([ADD, "--ref", "add", "--product", "[red]"], "unknown product '[red]'"),
        ([ADD, "--ref", "add", "--dtype", "int8"], "has no int8 row"),
        ([ADD, "--ref", "add", "--shape", "99999,99999,99999"], "over the limit of"),
    ],
)
def test_bad_usage_is_exit_2_with_its_cause(arguments, message, capsys, tmp_path):
    assert main(["check", *arguments, "--json", str(tmp_path / "r.json")]) == 2
    assert message in capsys.readouterr().out
    assert json.loads((tmp_path / "r.json").read_text())["verdict"] == "error"


def test_a_bug_of_ours_is_exit_2_with_no_traceback(monkeypatch, capsys):
    monkeypatch.setattr(commands, "build", lambda **_: 1 / 0)
    assert main(["build", ADD]) == 2
    assert capsys.readouterr().out.startswith("error[internal-error]: ZeroDivisionError")


@pytest.mark.parametrize(("command", "shown"), [("--help", "check"), ("products", "DataCopyPad")])
def test_help_and_products_import_nothing_heavy(command, shown):
    line = [sys.executable, "-X", "importtime", "-m", "harness", command]
    result = subprocess.run(line, capture_output=True, text=True, cwd=ROOT, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert shown in result.stdout
    assert not imported & {"torch", "numba", "hypothesis"}


def test_a_check_prints_nothing_on_stderr(tmp_path):
    # A model's inputs are read on torch's meta device, which imports Triton where it is installed.
    (tmp_path / "model.py").write_text(
        "import torch\n"
        "class Model(torch.nn.Module):\n"
        "    def forward(self, x, y):\n"
        "        return x + y\n"
        "def get_inputs():\n"
        "    return [torch.randn(64) * 2, torch.randn(64) * 2]\n"
    )
    line = [sys.executable, "-m", "harness", "check", ROOT / "examples" / "AddCustom"]
    line += [f"--ref={tmp_path / 'model.py'}", "--product=a2", "--dtype=float16", "--failures=none"]
    done = subprocess.run(line, capture_output=True, text=True, cwd=ROOT)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_terminal_that_cannot_show_the_source_line(tmp_path):
    (tmp_path / "op.py").write_text("def add(x, y, z):\n    return 中 +\n", encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "harness", "check", f"{tmp_path}/op.py:add", "--ref=add"],
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (2, "")
    assert "compile-error" in done.stdout
