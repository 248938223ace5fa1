"""The ways in which building a TIK kernel can end early, and the user's line to blame."""

import contextlib
import dis
import sys
import traceback
from pathlib import Path
from types import FrameType

from device_model.findings import Finding, Kind, Place
from device_model.installed import MODEL_FOLDER, is_installed
from device_model.runs import Refused


class BuildError(BaseException):
    """Not an `Exception`, so that operators cannot swallow it; TIK's own errors are not either."""

    def __init__(self, kind: Kind, message: str, help: str = "") -> None:
        super().__init__(message)
        self.finding = Finding(kind, message, (user_place(),), help)


class Declined(RuntimeError):
    """Raised by the toolkit's parameter checks on an operator's behalf."""


def bad_parameter(message: str, help: str = "") -> BuildError:
    return BuildError(Kind.BAD_PARAMETER, message, help)


def not_modelled(name: str) -> BuildError:
    return BuildError(Kind.NOT_MODELLED, f"{name} is not modelled")


def _is_plumbing(file: str) -> bool:
    return file.startswith((MODEL_FOLDER, "<frozen")) or file == contextlib.__file__


def user_place() -> Place:
    """The innermost line on the stack that is not ours."""
    frame: FrameType = sys._getframe(1)
    while frame.f_back and _is_plumbing(frame.f_code.co_filename):
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno)


def _users_frames(error: BaseException) -> list[tuple[FrameType, int]]:
    """The frames that an exception passed through, outermost first. Libraries' count only if the
    operator is itself installed as one, as the toolkit's are."""
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [step for step in frames if not is_installed(step[0].f_code.co_filename)]
    return own or [step for step in frames if not _is_plumbing(step[0].f_code.co_filename)]


def _is_stand_in(target: object) -> bool:
    owner = target if isinstance(target, type) else type(target)
    return owner.__module__.startswith("device_model.")


def crash(error: BaseException, doing: str) -> Finding:
    places = [Place(frame.f_code.co_filename, line) for frame, line in _users_frames(error)]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        message = f"{type(error).__name__}: {error.msg}"
        return Finding(Kind.COMPILE_ERROR, message, (Place(error.filename, error.lineno),))
    if isinstance(error, AttributeError) and _is_stand_in(error.obj):
        name = getattr(error.obj, "__name__", type(error.obj).__name__)
        return Finding(
            Kind.NOT_MODELLED, f"{name}.{error.name} is not modelled", tuple(places[-1:])
        )
    kind = Kind.COMPILE_ERROR if isinstance(error, ImportError) else Kind.CRASH
    return Finding(kind, f"{type(error).__name__} {doing}: {error}", tuple(places[-1:]))


def refusal(error: BaseException) -> Refused | None:
    """A refusal is a toolkit check that failed, or the operator's own `raise` or `assert`."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    frames = _users_frames(error)
    if not last or not frames:
        return None
    frame, line = frames[-1]
    raised = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    wraps_a_slip = isinstance(error.__context__, NameError | AttributeError)
    if isinstance(error, Declined) or (raised and last.tb_frame is frame and not wraps_a_slip):
        where = f"{Path(frame.f_code.co_filename).name}:{line}"
        return Refused(f"{where}: {str(error) or type(error).__name__}")
    return None
