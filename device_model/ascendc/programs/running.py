"""One run of a program, as a job for the worker."""

from dataclasses import dataclass, field
from pathlib import Path

from device_model.ascendc.programs.image import Image
from device_model.findings import Finding
lazy from device_model.ascendc.programs.runtime import run
lazy from device_model.machine.session import Session


@dataclass
class Ending:
    status: int = 0
    launches: int = 0
    inputs: int = 0  # a checksum of what the device was given before the first launch
    results: int = 0  # and of all that the host could see of its work
    got_defined: bool = False  # some byte that the host fetched had a value
    fetched_undefined: list[Finding] = field(default_factory=list)
    visible_undefined: list[Finding] = field(default_factory=list)  # in GmAlloc memory


@dataclass(frozen=True)
class ProgramRun:
    image: Image
    arguments: tuple[str, ...]
    folder: Path
    poison: bytes

    def __call__(self, session: Session, addresses: list[int]) -> Ending:
        """The one buffer gets a checksum of the results, by which the device compares repeats."""
        return run(session, self, *addresses)
