"""The facts that describe one SoC."""

from dataclasses import dataclass
from enum import IntEnum

MAX_LAUNCH_BLOCKS = 65535


class Memory(IntEnum):
    UB = 0
    L1 = 1
    L0A = 2
    L0B = 3
    L0C = 4
    BT = 5  # bias table
    FB = 6  # Fixpipe buffer
    GM = 7


@dataclass(frozen=True)
class Product:
    family: str  # one of the six product names
    name: str  # what selects this variant: the family for its default SoC, else the SoC name
    title: str
    soc: str
    short_soc: str  # as in an OpDef's AddConfig
    arch: int  # __CCE_AICORE__
    npu_arch: int  # __NPU_ARCH__
    split: bool  # whether cube and vector units are separate cores
    cube_cores: int
    vector_cores: int
    memory_bytes: tuple[int, ...]  # indexed by Memory, up to GM
    reserved_bytes: int  # of UB and of L1, kept for cube-vector messages
    scratch_offset: int  # of the 8 KiB of UB that some APIs use
    event_ids: int  # for each pair of pipes
    saturates: bool  # float16 overflow gives the largest value, and NaN gives 0
    system_workspace: int
    global_bytes: int  # on the largest common card

    @property
    def cores(self) -> int:
        """AI Cores. On a split product each has one cube core and two vector cores."""
        return self.cube_cores or self.vector_cores

    @property
    def short_soc_version(self) -> str:
        """As platform queries spell it."""
        return "Ascend" + self.short_soc.removeprefix("ascend").upper()

    @property
    def has_fix_pipe(self) -> bool:
        return self.memory_bytes[Memory.FB] > 0

    def usable_bytes(self, memory: Memory) -> int:
        reserved = self.reserved_bytes if memory in (Memory.UB, Memory.L1) else 0
        return self.memory_bytes[memory] - reserved

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name
