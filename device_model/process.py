"""Starts the worker process, talks to it, and holds the files that the two share."""

import ctypes
import fcntl
import mmap
import os
import subprocess
import sys
import weakref
from functools import lru_cache, partial
from math import prod
from typing import Any

import numpy as np

from device_model import channel
from device_model.jit.primitives import LIBC
from device_model.machine import layout

MAX_PRINTED_BYTES = 64 << 20  # in one run; beyond it, writes fail
# Portable builds of Python lack os.memfd_create and these, which are the same on every CPU.
_MFD_CLOEXEC, _MFD_ALLOW_SEALING, _F_ADD_SEALS, _F_SEAL_GROW = 1, 2, 1033, 4
_ENVIRONMENT = {
    # NumPy's temporaries reuse their pages, instead of faulting in new ones for each instruction.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "NUMBA_OPT": "0",  # the routine compiler optimises once, at the end
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
_MAIN = """import sys
sys.path[:] = sys.argv[4:]
from device_model.worker import serve
serve(*map(int, sys.argv[1:4]))"""


class WorkerDied(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(f"signal {-status}" if status < 0 else f"exit status {status}")


def _memory_file(name: bytes) -> int:
    file: int = LIBC.memfd_create(name, _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
    if file < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return file


def _stop(process: subprocess.Popen[bytes], owner: int, *files: int) -> None:
    if os.getpid() == owner:
        process.kill()
        process.wait()
    for file in files:
        os.close(file)


def _view(
    file: int, mappings: dict[int, mmap.mmap], index: int, shape: tuple[int, ...], dtype: Any
) -> np.ndarray:
    """Of the nth global buffer."""
    size = prod(shape) * dtype.itemsize
    if index not in mappings or len(mappings[index]) < size:
        mappings[index] = mmap.mmap(
            file, layout.capacity_for(size), offset=layout.file_offset(index)
        )
    return np.ndarray(shape, dtype, mappings[index])


class WorkerProcess:
    """The shared files have no name, so nothing is left behind however the processes end."""

    def __init__(self) -> None:
        self._memory = _memory_file(b"global-memory")
        os.ftruncate(self._memory, layout.FILE_BYTES)
        self._printed = _memory_file(b"printed")
        os.ftruncate(self._printed, MAX_PRINTED_BYTES)
        fcntl.fcntl(self._printed, _F_ADD_SEALS, _F_SEAL_GROW)
        (their_requests, self._requests), (self._replies, their_replies) = os.pipe(), os.pipe()
        files = their_requests, their_replies, self._memory
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _MAIN, *map(str, files), *map(str, sys.path)],
                stdin=subprocess.DEVNULL,
                stdout=self._printed,
                stderr=self._printed,
                pass_fds=files,
                env=os.environ | _ENVIRONMENT,
                start_new_session=True,
            )
        finally:
            os.close(their_requests)
            os.close(their_replies)
        self.view = lru_cache(maxsize=64)(partial(_view, self._memory, {}))
        self.owner = os.getpid()
        ours = self._requests, self._replies, self._memory, self._printed
        self.stop = weakref.finalize(self, _stop, self._process, self.owner, *ours)

    def ask(self, request: bytes) -> bytes:
        try:
            channel.send(self._requests, request)
            return channel.receive(self._replies)
        except ConnectionError:
            raise WorkerDied(self._process.wait()) from None

    def take_printed(self) -> str:
        size = os.lseek(self._printed, 0, os.SEEK_CUR)
        if not size:
            return ""
        os.lseek(self._printed, 0, os.SEEK_SET)
        return os.pread(self._printed, size, 0).decode(errors="replace")
