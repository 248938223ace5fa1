"""Runs native code on a stack of its own, so that it can be suspended, resumed or abandoned.

Python never runs on such a stack: code that needs Python asks the scheduler, which is the main
stack. A fatal signal or the deadline returns to the scheduler too.
"""

import ctypes
import mmap
import signal

from device_model.jit import address_of, c_function, call_at, rare_routine, routine
from device_model.jit.primitives import LIBC
from device_model.machine.state import MAX_FRAMES, Request, machine

STACK_BYTES = 8 << 20
CONTEXT_BYTES = 8192  # more than glibc's ucontext_t on any CPU
FATAL_SIGNALS = (
    signal.SIGSEGV,
    signal.SIGBUS,
    signal.SIGFPE,
    signal.SIGILL,
    signal.SIGTRAP,
    signal.SIGABRT,
)
TIMER_SIGNALS = (signal.SIGPROF, signal.SIGALRM)
_SIGPROF, _SIGALRM = map(int, TIMER_SIGNALS)
_SA_ONSTACK = 0x08000000

_swapcontext = c_function("swapcontext", 2)
_setcontext = c_function("setcontext", 1)
_backtrace = c_function("backtrace", 2)
_interrupt_python = c_function("PyErr_SetInterruptEx", 1)
_set_handler = c_function("signal", 2)
_raise = c_function("raise", 1)


class _Stack(ctypes.Structure):
    _fields_ = (("base", ctypes.c_void_p), ("flags", ctypes.c_int), ("size", ctypes.c_size_t))


class _Context(ctypes.Structure):
    _fields_ = (
        ("flags", ctypes.c_ulong),
        ("link", ctypes.c_void_p),
        ("stack", _Stack),
        ("rest", ctypes.c_byte * CONTEXT_BYTES),
    )


class _Action(ctypes.Structure):
    _fields_ = (
        ("handler", ctypes.c_void_p),
        ("mask", ctypes.c_byte * 128),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


@rare_routine
def ask_scheduler(request: int, payload: int) -> int:
    m = machine()
    if not m.coroutine:  # called from Python, which looks at the request itself
        m.request = request
        return 0
    m.request, m.payload[0] = request, payload
    _swapcontext(m.coroutine, m.scheduler)
    return m.reply


@routine
def ask_for_host(name: int, payload: int) -> int:
    machine().payload[1] = name
    return ask_scheduler(Request.HOST, payload)


@routine
def _switch_to(context: int) -> int:
    m = machine()
    m.coroutine = context
    _swapcontext(m.scheduler, context)
    m.coroutine = 0
    return m.request


@routine
def _start() -> None:
    """A coroutine can be used again and again: each time that it is done, it awaits a new task."""
    while True:
        task = machine().payload
        call_at(task[0], task[1], 0)
        ask_scheduler(Request.DONE, 0)


@routine
def _on_signal(argument: int) -> None:
    m, number = machine(), argument & 0xFF
    timer = (number == _SIGPROF) | (number == _SIGALRM)
    if m.coroutine:
        m.signal, m.request = number, Request.INTERRUPTED
        m.frame_count = _backtrace(address_of(m.frames), MAX_FRAMES) & 0xFF
        _setcontext(m.scheduler)
    elif timer:
        _interrupt_python(number)
    else:
        _set_handler(number, 0)
        _raise(number)


def _new_stack() -> tuple[mmap.mmap, _Stack]:
    memory = mmap.mmap(-1, STACK_BYTES, mmap.MAP_PRIVATE)
    base = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    guard = STACK_BYTES // 8  # wide, since one large array can step over a page
    LIBC.mprotect(ctypes.c_void_p(base), ctypes.c_size_t(guard), 0)
    return memory, _Stack(base + guard, 0, STACK_BYTES - guard)


class Coroutine:
    def __init__(self) -> None:
        self._memory, self._stack = _new_stack()
        self._context = _Context()
        self._idle = False

    def start(self, entry: int, argument: int) -> int:
        """Run `entry(argument)` until its first request, dropping any unfinished task."""
        if not self._idle:
            LIBC.getcontext(ctypes.byref(self._context))
            self._context.stack = self._stack
            LIBC.makecontext(ctypes.byref(self._context), ctypes.c_void_p(_start.address), 0)
        payload = machine().payload
        payload[0], payload[1] = entry, argument
        return self.resume()

    def resume(self) -> int:
        request = _switch_to(ctypes.addressof(self._context))
        self._idle = request == Request.DONE
        return request


class Switchboard:
    """Owns the scheduler's context and the signal handlers. One for a process."""

    def __init__(self) -> None:
        self._scheduler = _Context()
        machine().scheduler = ctypes.addressof(self._scheduler)
        self._signal_memory, stack = _new_stack()
        LIBC.sigaltstack(ctypes.byref(stack), None)
        _backtrace(address_of(machine().frames), 1)  # its first call loads a library
        action = _Action(handler=_on_signal.address, flags=_SA_ONSTACK)
        for number in (*FATAL_SIGNALS, *TIMER_SIGNALS):
            LIBC.sigaction(number, ctypes.byref(action), None)
