"""Finds the user's lines for addresses in a compiled library."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from device_model.ascendc.diagnostics import is_users
from device_model.findings import Place


def users_places(library: str | Path, addresses: Iterable[int]) -> list[list[Place]]:
    """For each address, the user's lines among the calls inlined there, innermost first."""
    command = ["addr2line", "-a", "-i", "-e", str(library)]
    asked = "\n".join(map(hex, addresses))
    answer = subprocess.run(command, input=asked, capture_output=True, errors="replace", check=True)
    return [
        [place for frame in frames.splitlines() if (place := _users_place(frame))]
        for frames in ("\n" + answer.stdout).split("\n0x")[1:]
    ]


def _users_place(frame: str) -> Place | None:
    name, _, number = frame.partition(" (discriminator")[0].rpartition(":")
    if name not in ("", "??") and number.isdigit() and int(number) and is_users(name):
        return Place(name, int(number))
    return None
