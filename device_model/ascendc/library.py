"""Loads a built library into the worker, and maps its sites back to the user's lines."""

import ctypes
from functools import cache
from pathlib import Path

from device_model.ascendc.frames import users_places
from device_model.findings import Place
from device_model.jit import address_of
from device_model.jit.primitives import LIBC
from device_model.machine.cores import issue
from device_model.machine.coroutines import ask_for_host
from device_model.machine.deadline import untimed
from device_model.machine.state import Machine, machine

_LINE_SHIFT = 48  # a site is a line above the address of its file's name
_loaded: set[str] = set()


class _SymbolInfo(ctypes.Structure):
    _fields_ = (
        ("file", ctypes.c_char_p),
        ("base", ctypes.c_void_p),
        ("symbol", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
    )


@cache
def locate(site: int) -> Place | None:
    """A negative site is a code address."""
    if site >= 0:
        line, file = divmod(site, 1 << _LINE_SHIFT)
        return Place(ctypes.string_at(file).decode(errors="replace"), line) if file else None
    info = _SymbolInfo()
    if not LIBC.dladdr(ctypes.c_void_p(-site), ctypes.byref(info)):
        return None
    library = info.file.decode(errors="surrogateescape")
    if library not in _loaded:
        return None
    with untimed():
        (places,) = users_places(library, [-site - info.base])
    return next(iter(places), None)


class Library:
    locate = staticmethod(locate)

    def __init__(self, path: str) -> None:
        self.symbols = ctypes.CDLL(path)
        _loaded.add(path)
        bindings = {
            "av_issue": issue.address,
            "av_request": ask_for_host.address,
            "av_arena": machine().arena,
            "av_running": address_of(machine()) + vars(Machine)["core"].offset,
        }
        for name, value in bindings.items():
            if hasattr(self.symbols, name):
                ctypes.c_int64.in_dll(self.symbols, name).value = value

    @cache  # noqa: B019 (a library is never unloaded)
    def address(self, symbol: str) -> int:
        return ctypes.addressof(ctypes.c_char.in_dll(self.symbols, symbol))


@cache
def load(path: str | Path) -> Library:
    return Library(str(path))
