"""Tells the user's Python files from ours and from libraries'."""

import sysconfig
from pathlib import Path

MODEL_FOLDER = f"{Path(__file__).parent}/"
_PYTHON = sysconfig.get_path("stdlib")


def is_installed(file: str) -> bool:
    """Whether it is part of Python, of a library, or of the model."""
    return file.startswith((MODEL_FOLDER, _PYTHON, "<")) or "-packages/" in file
