"""LoadUnzipIndex queues index entries on a core, and each LoadDataUnzip expands the oldest."""

from collections import deque

import numpy as np

from device_model.checks.bounds import memory_of, require_alignment, require_memory
from device_model.cube.decompression import UNIT, Damage, expand, plain_size
from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.jit import routine, struct
from device_model.machine.access import write
from device_model.machine.bits import fill_bits
from device_model.machine.running import Running
from device_model.machine.state import Core, Instruction, Pipe, Tensor
from device_model.products import Memory
from device_model.units import BLOCK

MAX_ENTRIES = 32 * 1024 // 8
_CODED, _LENGTH = 1 << 15, 0x1FF
_DAMAGE = {
    Damage.LENGTH: "has a length that no block can have",
    Damage.HEADER: "has a bad header",
    Damage.CODE: "holds bits that are no code",
    Damage.SIZE: "does not end at the size in its header",
    Damage.CHECKSUM: "fails its checksum",
}


@struct
class UnzipIndex(Instruction):
    src: Tensor
    entries: int


@struct
class Unzip(Instruction):
    dst: Tensor
    src: Tensor


class _Entries(deque[tuple[int, int | None]]):
    """Each with its place in the index that it came from. None is an undefined one."""


@routine
def _check_index(core: Core, index: Tensor) -> None:
    require_alignment(core, index.address, 2)


@instruction("LoadUnzipIndex", {"310p": "i8"}, Pipe.MTE2)
def load_index(running: Running, call: UnzipIndex) -> None:
    if not 1 <= call.entries <= MAX_ENTRIES:
        message = f"LoadUnzipIndex got {call.entries} entries; the range is 1 to {MAX_ENTRIES}"
        running.fail(Kind.BAD_PARAMETER, message)
    running.call(_check_index, call.src)
    entries, undefined = running.read(call.src, (call.entries,), dtype=DType.uint64)
    known = entries if undefined is None else np.ma.array(entries, mask=undefined)
    running.own(_Entries).extend(enumerate(known.tolist()))


@routine
def _claim(core: Core, dst: Tensor, size: int) -> None:
    to_l0 = memory_of(core, dst) == Memory.L0B
    if not to_l0:
        require_memory(core, dst, Memory.L1)
    require_alignment(core, dst.address, 512 if to_l0 else BLOCK)
    defined = write(core, dst, 0, size)
    if defined:
        fill_bits(defined, size, True)


@instruction("LoadDataUnzip", {"310p": "i8"}, Pipe.MTE2)
def load_block(running: Running, call: Unzip) -> None:
    if not (entries := running.own(_Entries)):
        running.fail(
            Kind.BAD_PARAMETER,
            "LoadDataUnzip has no index entry left",
            "each call uses up one entry, so LoadUnzipIndex must come first and load enough",
        )
    number, entry = entries.popleft()
    if entry is None:
        message = f"LoadDataUnzip uses index entry {number}, which is undefined"
        running.fail(Kind.UNINITIALIZED, message, "is the index shorter than the entries loaded?")
    start, length, coded = (entry >> 32) * UNIT, (entry & _LENGTH) * UNIT, bool(entry & _CODED)
    block = f"the block of index entry {number} ({length} bytes at offset {start})"
    if running.read(call.src, (length,), offset=start, dtype=DType.uint8).undefined is not None:
        running.fail(Kind.UNINITIALIZED, f"LoadDataUnzip reads undefined bytes in {block}")
    source = call.src.address + start
    size, damage = length and plain_size(source, length, coded), Damage.LENGTH
    if size:
        running.call(_claim, call.dst, size)
    if length:
        damage = Damage(expand(call.dst.address, source, length, coded))
    if damage:
        running.fail(
            Kind.BAD_PARAMETER,
            f"LoadDataUnzip cannot decode {block}: it {_DAMAGE[damage]}",
            "an entry's offset counts from the tensor given, which is the same for every block",
        )
