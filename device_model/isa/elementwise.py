"""What all elementwise instructions share: load to a wide type, compute, round and store."""

import inspect
from collections.abc import Callable
from enum import IntEnum
from typing import Annotated, Any

from device_model.checks.overlap import depends_on_itself
from device_model.dtypes import DType, bits_of, is_float
from device_model.isa.api import ONE_DTYPE, TWO_DTYPES, Support, instruction
from device_model.isa.lanes import (
    Lanes,
    Strided,
    Sweep,
    declare_lanes,
    is_dense,
    lanes_in,
    leading_in,
    plan,
)
from device_model.isa.staging import define_lanes, gather_lanes, mark_undefined, scatter_lanes
from device_model.jit import (
    F32,
    I64,
    U8,
    Array,
    Routine,
    Static,
    Struct,
    address_of,
    copy_bytes,
    fill_bytes,
    routine,
    struct,
)
from device_model.machine.bits import repeated
from device_model.machine.faults import halt
from device_model.machine.numbers import load_wide, store_wide
from device_model.machine.state import Access, Bits, Core, Instruction, Pipe

CHUNK = 2048  # lanes at a time, so that the wide arrays stay in the nearest cache
VERBATIM = 1 << 12  # among the sources: lanes keep their own type, and so their exact bits


class Source(IntEnum):
    """Where an argument of an instruction's meaning comes from, by the argument's name."""

    x = 1
    y = 2
    dst = 3
    s = 4


@struct
class Elementwise(Instruction):
    lanes: Lanes
    dst: Strided
    x: Strided
    y: Strided
    scalar: Bits  # in the dtype of `x`, or of `dst` when there is no `x`
    mode: int  # for the instruction's own use


@struct
class _Wide(Struct):
    items: Annotated[Array[int], CHUNK + 8]  # the spare line keeps the arrays in distinct sets


@struct
class _Poison(Struct):
    """For each lane, one bit for each of its bytes that is undefined."""

    of: Annotated[Array[int], U8, CHUNK]


@struct
class Work(Struct):
    """The chunk in progress: `count` wide lanes at each of `arguments`, to be put at `result`."""

    wide: Annotated[Array[_Wide], 5]
    poison: Annotated[Array[int], U8, CHUNK]  # of the result, when `poisoned`
    missing: Annotated[Array[_Poison], 3]  # of each argument, when `poisoned`
    count: int
    arguments: Annotated[Array[int], 3]
    result: int
    sweep: Sweep
    sources: int  # one Source in each 4 bits, and perhaps VERBATIM
    defined: Annotated[Array[int], 4]  # by Source
    first: int
    repeats: int
    step: int
    poisoned: int


work = Static(Work)


def _operand(call: Elementwise, source: int) -> Strided:
    return call.x if source == Source.x else call.y if source == Source.y else call.dst


def _source(w: Work, slot: int) -> int:
    return (w.sources >> 4 * slot) & 15


def _source_dtype(call: Elementwise, sources: int) -> int:
    has_x = sources & 15 == Source.x or (sources >> 4) & 15 == Source.x
    return call.x.tensor.dtype if has_x else call.dst.tensor.dtype


def _broadcast(w: Work, call: Elementwise, wide: int) -> None:
    dtype = _source_dtype(call, w.sources)
    element, bits = call.scalar.bits, bits_of(dtype)
    if not w.sources & VERBATIM:
        load_wide(dtype, address_of(call.scalar), wide, 1)
        element, bits = I64.at(wide)[0], 32 if is_float(dtype) else 64
    word = repeated(element, bits)
    for i in range(min(CHUNK, w.sweep.repeats * w.sweep.width) * bits >> 6):
        I64.at(wide)[i] = word


@routine
def _note_undefined(w: Work, call: Elementwise) -> None:
    """Arithmetic spoils a whole lane, while a move spoils only the bytes that it carries."""
    lanes = w.repeats * w.sweep.width
    for slot in range(3):
        source, missing = _source(w, slot), address_of(w.missing[slot])
        if (w.poisoned >> slot) & 1:
            operand = _operand(call, source)
            mark_undefined(w.sweep, operand, w.defined[source], w.first, w.repeats, missing)
        else:
            fill_bytes(missing, 0, lanes)
    spread = 0 if w.sources & VERBATIM else 0xFF
    for i in range(lanes):
        either = w.missing[0].of[i] | w.missing[1].of[i] | w.missing[2].of[i]
        w.poison[i] = either | spread if either else 0


@routine
def _load_chunk(call: Elementwise) -> None:
    w = work()
    sweep = w.sweep
    w.repeats = min(w.step, sweep.repeats - w.first)
    w.count, w.poisoned = lanes_in(sweep, w.first, w.repeats), 0
    for slot in range(3):
        source = _source(w, slot)
        if source == 0 or source == Source.s:
            continue
        operand, wide = _operand(call, source), address_of(w.wide[slot])
        ready = w.sources & VERBATIM != 0 or operand.tensor.dtype == DType.float32
        staging = wide if ready else address_of(w.wide[4])
        dense = gather_lanes(sweep, operand, w.defined[source], w.first, w.repeats, staging)
        w.poisoned |= (dense < 0) << slot
        w.arguments[slot] = abs(dense) if ready else wide
        if not ready:
            load_wide(operand.tensor.dtype, abs(dense), wide, w.count)
    if w.poisoned:
        _note_undefined(w, call)


@routine
def _declare_sources(core: Core, call: Elementwise, sources: int) -> None:
    w = work()
    w.sources, w.result = sources, address_of(w.wide[3])
    wide_integers = not (sources & VERBATIM or is_float(_source_dtype(call, sources)))
    w.first, w.step = 0, (CHUNK >> wide_integers) // w.sweep.width
    for slot in range(3):
        source = _source(w, slot)
        if source == Source.s:
            w.arguments[slot] = address_of(w.wide[slot])
            _broadcast(w, call, w.arguments[slot])
        elif source:
            w.defined[source] = declare_lanes(core, w.sweep, _operand(call, source), Access.READ)


def first_sources(core: Core, call: Elementwise, sources: int) -> None:
    """Load the first lanes, for an instruction that plans the sweep and stores by itself."""
    _declare_sources(core, call, sources)
    _load_chunk(call)


def next_sources(call: Elementwise) -> bool:
    w = work()
    w.first += w.repeats
    if w.first == w.sweep.repeats:
        return False
    _load_chunk(call)
    return True


@routine
def open_chunks(core: Core, call: Elementwise, sources: int) -> None:
    """Check the whole instruction, whose sweep is planned, then load its first lanes."""
    w = work()
    sweep = w.sweep
    _declare_sources(core, call, sources)
    w.defined[Source.dst] = declare_lanes(core, sweep, call.dst, Access.WRITE)
    for slot in range(3):
        source = _source(w, slot)
        is_tensor = source != 0 and source != Source.s
        if is_tensor and depends_on_itself(core, sweep, call.dst, _operand(call, source)):
            w.step = 1
    _load_chunk(call)


@routine
def first_chunk(core: Core, call: Elementwise, sources: int) -> bool:
    """Plan the sweep and open it. False when it has no lanes."""
    widest = max(bits_of(_source_dtype(call, sources)), bits_of(call.dst.tensor.dtype))
    more = plan(core, call.lanes, widest, work().sweep)
    if more:
        open_chunks(core, call, sources)
    return more


@routine
def next_chunk(core: Core, call: Elementwise) -> bool:
    """Store the results, then load the next lanes. False at the end."""
    w = work()
    sweep, dst = w.sweep, call.dst
    dtype, verbatim = dst.tensor.dtype, w.sources & VERBATIM
    if is_dense(sweep, dst):
        to = dst.tensor.address + (w.first * sweep.width * bits_of(dtype) >> 3)
        if verbatim:
            copy_bytes(to, w.result, w.count * bits_of(dtype) >> 3)
        else:
            store_wide(core, dtype, to, w.result, w.count)
    elif verbatim:
        scatter_lanes(sweep, dst, w.first, w.repeats, w.result)
    else:
        store_wide(core, dtype, address_of(w.wide[4]), w.result, w.count)
        scatter_lanes(sweep, dst, w.first, w.repeats, address_of(w.wide[4]))
    poison = address_of(w.poison) if w.poisoned else 0
    define_lanes(sweep, dst, w.defined[Source.dst], w.first, w.repeats, poison)
    return next_sources(call)


def all_active(w: Work) -> bool:
    return w.sweep.leading == w.sweep.width and w.count == w.repeats * w.sweep.width


def fill_inactive[Number: (int, float)](w: Work, lanes: Array[Number], value: Number) -> None:
    """In an array with an item for every lane of the chunk's repeats."""
    sweep, width = w.sweep, w.sweep.width
    for repeat in range(0 if all_active(w) else w.repeats):
        start = repeat * width
        if sweep.leading >= 0:
            for lane in range(start + leading_in(sweep, w.first + repeat), start + width):
                lanes[lane] = value
            continue
        for half in range(width + 63 >> 6):
            mask, at = sweep.high if half else sweep.low, start + 64 * half
            for lane in range(min(width, 64)):
                lanes[at + lane] = lanes[at + lane] if (mask >> lane) & 1 else value


def _loop(meaning: Callable[..., Any], element: Any) -> Callable[[Work], None]:
    """The function that applies a meaning to a chunk of this wide type."""

    def unary(w: Work) -> None:
        result, a = element.at(w.result), element.at(w.arguments[0])
        for i in range(w.count):
            result[i] = meaning(a[i])

    def binary(w: Work) -> None:
        result, a, b = element.at(w.result), element.at(w.arguments[0]), element.at(w.arguments[1])
        for i in range(w.count):
            result[i] = meaning(a[i], b[i])

    def ternary(w: Work) -> None:
        a, b, c = element.at(w.arguments[0]), element.at(w.arguments[1]), element.at(w.arguments[2])
        result = element.at(w.result)
        for i in range(w.count):
            result[i] = meaning(a[i], b[i], c[i])

    return (unary, binary, ternary)[meaning.__code__.co_argcount - 1]


def _give_up(w: Work) -> None:
    halt()  # the unsupported dtype has been reported


_FORMS = {
    "x": "UNARY",
    "x y": "BINARY",
    "x s": "SCALAR",
    "dst x y": "BINARY",
    "dst x s": "SCALAR",
}


def _words(support: Support) -> list[str]:
    return ["f32", "i32"] if isinstance(support, str) else " ".join(support.values()).split()


def _keep_poison(w: Work) -> None:
    pass


def applying(
    meaning: Callable[..., Any], support: Support, refine: Callable[[Work], None] = _keep_poison
) -> Callable[[Core, Elementwise], int]:
    """The body of the instruction that does `meaning` to each lane. `refine` clears the poison of
    integer results that do not depend on their undefined arguments."""
    arguments = inspect.signature(meaning).parameters
    sources = sum(Source[argument] << 4 * slot for slot, argument in enumerate(arguments))
    words = _words(support)
    on_floats = _loop(meaning, F32) if any("f" in word for word in words) else _give_up
    on_integers = _loop(meaning, I64) if any("f" not in word for word in words) else _give_up

    def run(core: Core, call: Elementwise) -> int:
        more = first_chunk(core, call, sources)
        while more:
            if is_float(call.dst.tensor.dtype):
                on_floats(work())
            else:
                on_integers(work())
                if work().poisoned:
                    refine(work())
            more = next_chunk(core, call)
        return 0

    return run


def elementwise(
    name: str,
    meaning: Callable[..., Any],
    support: Support,
    form: str | None = None,
    refine: Callable[[Work], None] = _keep_poison,
    public: bool = True,
) -> None:
    """Declare an instruction by what it does to one lane, as in `lambda x, s: x * s`.

    The arguments' names say where they come from (see `Source`) and so which C++ overloads it gets.
    """
    mixed = any(">" in word for word in _words(support))
    if form is None and public:
        form = ("MIXED_" if mixed else "") + _FORMS[" ".join(inspect.signature(meaning).parameters)]
    variants = TWO_DTYPES if mixed else ONE_DTYPE
    run = Routine(applying(meaning, support, refine), name)
    instruction(name, support, Pipe.V, variants=variants, form=form or "", public=public)(run)
