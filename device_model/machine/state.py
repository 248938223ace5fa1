"""The layout of the machine's state, shared by routines and Python."""

from enum import IntEnum
from typing import Annotated

from device_model.dtypes import bits_of
from device_model.jit import I32, U8, U32, Array, Static, Struct, struct
from device_model.machine.layout import FIRST_GLOBAL_WINDOW, WINDOW_BITS, WINDOWS
from device_model.products import Memory

# A stamp is a core's number above a count of ticks, so one comparison orders two events.
CORE_SHIFT = 40
CORE_SLOTS = 128  # more than any product runs at once

PIPES = 8
EVENTS = PIPES * PIPES  # an event is `source pipe * PIPES + target pipe`
EVENT_IDS = 8
MAX_REPORTS = 4096  # one for each fault and pair of lines
MAX_FRAMES = 64
MAX_POLLS = 16
LINE = 64  # bytes in a line of the scalar unit's data cache
CACHED_LINES = 128  # fewer than the real cache holds, so what the model keeps, it keeps too
MAX_UNDEFINED_READS = 64
RAW = 1 << 11  # added to the variant of a call on raw pointers
UNCHECKED = -1  # the variant of a call that the front end makes itself, whatever the product


class Pipe(IntEnum):
    S = 0
    V = 1
    M = 2
    MTE1 = 3
    MTE2 = 4
    MTE3 = 5
    FIX = 6
    CACHE = 7  # scalar stores to global memory that are still in the core's data cache
    ALL = 8


class AutoSync(IntEnum):
    """Which orderings within a core the compiler adds."""

    OFF = 0
    COMPILER = 1  # Ascend C: V after V, and the scalar unit with V, MTE2 and MTE3
    ALL = 2  # TIK: program order


class Access(IntEnum):
    READ = 0
    WRITE = 1
    ATOMIC = 2
    WRITE_BACK = 3  # of the bytes that share a cache line with a scalar store


class Atomic(IntEnum):
    NONE = 0
    ADD = 1
    MAX = 2
    MIN = 3


class Request(IntEnum):
    """Why a coroutine returned to the scheduler."""

    DONE = 0
    HALT = 1  # after a fault that the run cannot survive
    LINK = 2  # an instruction's first use
    EXECUTE = 3  # an instruction written in NumPy
    POLL = 4
    INTERRUPTED = 5  # by a fatal signal or the deadline
    HOST = 6
    SIGNAL_ACCESS = 7  # a poll, or a write that one may see


@struct
class Instruction(Struct):
    """The start of every instruction."""

    op: int
    site: int  # the front end's code for a source line
    variant: int  # what product support depends on: usually the dtype


@struct
class Tensor(Struct):
    """An operand. `start` and `end` bound its on-chip buffer, and are 0 in global memory."""

    address: int
    start: int
    end: int
    buffer: int  # its entry in the core's buffer table, or 0
    dtype: int


@struct
class Bits(Struct):
    """A scalar operand: one element as it would lie in memory."""

    bits: int


@struct
class Region(Struct):
    """One core's on-chip memory, or one buffer in global memory."""

    start: int
    size: int
    limit: int  # with the allocator's padding
    memory: int
    read_only: int
    written: int
    prefilled: int  # all of it started defined
    defined: int  # the bit address of one bit a byte
    histories: int  # the address of one int32 a block: its first Entry
    counts: int  # for a hollow buffer, the address of its page counters
    last_sites: Annotated[Array[int], 2]  # for a hollow buffer, of a read and of a write
    touched_start: int  # the offsets between which the two shadows are in use
    touched_end: int


@struct
class Entry(Struct):
    """An access in a block's history."""

    stamp: int
    site: int
    mask: Annotated[int, U32]  # the bytes for which it is still the latest
    next: Annotated[int, I32]
    blocks: Annotated[int, I32]  # in a first entry, how many blocks share the history
    pipe: Annotated[int, U8]
    access: Annotated[int, U8]
    raw: Annotated[int, U8]
    joined: Annotated[int, U8]  # in a first entry: those blocks are known to be one run


@struct
class Clock(Struct):
    """For each pipe, the latest stamp known to be complete."""

    of: Annotated[Array[int], PIPES]


@struct
class Flag(Struct):
    clock: Clock
    site: int
    awaited: int  # the target pipe's stamp at a wait that came before its set


@struct
class PooledBuffer(Struct):
    """A buffer that TPipe handed out."""

    start: int
    end: int
    state: int
    owner: int  # the TPipe or TBufPool
    generation: int
    origin: int  # the site of its InitBuffer
    order: int  # its place in its queue
    event: int  # set for it and not yet waited for, or -1
    event_id: int
    site: int
    clock: Clock


@struct
class Mask(Struct):
    low: int
    high: int
    counter: int


@struct
class CachedLine(Struct):
    address: int
    site: int  # of the load that fetched it
    own: int  # one bit for each byte that the core has stored since
    data: Annotated[Array[int], U8, LINE]


@struct
class Latched(Struct):
    """A result that the vector unit leaves in a register."""

    bits: Annotated[Array[int], 2]
    defined: int  # one bit a byte


MAX_POOLED = 256
REACH_SLOTS = 16


@struct
class Registers(Struct):
    """What starts at zero in every block."""

    atomic: int
    atomic_dtype: int
    atomic_site: int
    pad_value: int
    pad_value_set: int
    deq_scale: int
    deq_scale_set: int
    saturate_integers: int
    control: int  # the bits of the CTRL register that have no field of their own
    compare_mask: Latched
    accumulator: Latched
    extreme: Latched  # a value, and its index in the upper 32 bits
    kept_count: Latched
    merged_counts: Latched
    knows_others: int
    uncached: int  # the scalar access in hand bypasses the data cache
    spins: int
    spin_address: int
    invalidated: int  # the cache, since the last read
    cache_used: int
    dirty_count: int
    dirty_claimed: int
    open_flags: int
    tpipe: int
    pooled_count: int
    pooled_order: int
    allocated: Annotated[Array[int], Memory.GM]
    highest: Annotated[Array[int], REACH_SLOTS]  # see `checks.progress`
    deepest: Annotated[Array[int], REACH_SLOTS]
    flags_set: Annotated[Array[int], U8, EVENTS]  # one bit an ID
    flags_awaited: Annotated[Array[int], U8, EVENTS]
    ids_reserved: Annotated[Array[int], U8, EVENTS]
    ids_queued: Annotated[Array[int], U8, EVENTS]


@struct
class Core(Struct):
    """One running block. When the block ends, the next one takes over its memories."""

    number: int
    block: int
    sub_block: int
    is_cube: int  # the cube core of a split product
    pipes: int  # one bit for each that it has
    memories: int
    auto_sync: int
    saturate_floats: int
    op: int
    pipe: int  # between those two, or one wide load would fetch both and stall on their stores
    site: int
    raw: int  # the access is through a pointer, which automatic synchronisation cannot see
    mask: Mask
    registers: Registers
    now: Clock
    handover: Clock  # scratch space
    clocks: Annotated[Array[Clock], PIPES]  # what each pipe knows of this core
    regions: Annotated[Array[Region], Memory.GM]
    dirty_lines: int  # the address of the cache lines that it stored to
    cache: Annotated[Array[CachedLine], CACHED_LINES]
    others: Annotated[Array[Clock], CORE_SLOTS]  # what it knows of other cores
    pooled: Annotated[Array[PooledBuffer], MAX_POOLED]
    flags: Annotated[Array[Flag], EVENTS * EVENT_IDS]


@struct
class Report(Struct):
    fault: int
    site: int
    other_site: int
    op: int
    core: int
    values: Annotated[Array[int], 5]


@struct
class Dispatch(Struct):
    entry: int  # 0 until the instruction is linked
    pipe: int  # or -1, when the instruction chooses
    size: int  # of its operands
    supported: int  # the address of one byte a variant


@struct
class Machine(Struct):
    arena: int
    core: int
    dispatch: int

    # The product.
    arch: int
    scratch_offset: int
    split: int
    has_fix_pipe: int
    event_ids: int
    saturates: int
    memory_bytes: Annotated[Array[int], Memory.GM]

    # The launch.
    blocks: int
    vectors_per_block: int
    cores_per_block: int
    next_core: int
    entry: int
    cube_entry: int
    argument: int
    auto_sync: int
    system_workspace: int
    last_core_first: int
    addresses_only: int
    used_missing_data: int
    run_number: int
    global_writes: int
    widened_at: Annotated[Array[int], 2]  # a timespec; see `checks.progress`
    racy_reads: int
    poll_count: int
    polls: Annotated[Array[int], MAX_POLLS]  # sites
    garbage: int  # the byte that a scalar read of undefined memory sees
    garbage_only: int  # if not 0, only the nth of `undefined_reads` sees it; the others see zeros
    undefined_read_count: int
    undefined_reads: Annotated[Array[int], MAX_UNDEFINED_READS]  # their distinct sites

    # Coroutines.
    scheduler: int
    coroutine: int  # the running one's context, or 0
    request: int
    payload: Annotated[Array[int], 2]
    reply: int
    signal: int
    frame_count: int
    frames: Annotated[Array[int], MAX_FRAMES]

    # The race detector's pools.
    entries: int
    entries_used: int
    free_entry: int
    overwrites: int
    overwrite_count: int

    report_count: int
    reports: Annotated[Array[Report], MAX_REPORTS]
    regions: Annotated[Array[Region], WINDOWS]


machine = Static(Machine)


def region_at(core: Core, address: int) -> Region:
    """An address outside the arena gets a region of size 0."""
    window = (address - machine().arena) >> WINDOW_BITS
    if 0 <= window < Memory.GM:
        return core.regions[window]
    return machine().regions[window if 0 <= window < WINDOWS else Memory.GM]


def item_size(tensor: Tensor) -> int:
    return bits_of(tensor.dtype) + 7 >> 3


def is_global(address: int) -> bool:
    return address - machine().arena >= FIRST_GLOBAL_WINDOW << WINDOW_BITS


def defined_bit(region: Region, address: int) -> int:
    """The bit address that says whether a byte is defined."""
    return region.defined + address - region.start
