"""What runs in the worker: the user's Python, and the kernels that it builds."""

import inspect
import runpy
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from device_model.dtypes import DType
from device_model.findings import Finding, Kind, ModelError, usage_error
from device_model.jit import bytes_at
from device_model.machine.running import Halted
from device_model.machine.session import Session
from device_model.operators import Attribute, Probe
from device_model.products import Product
from device_model.runs import Refused
from device_model.tik import context
from device_model.tik.context import DEFAULT_TIK_PRODUCT, Context
from device_model.tik.debugger import run_kernel
from device_model.tik.errors import BuildError, crash, not_modelled, refusal
from device_model.tik.kernel import Kernel, initial_bytes
from device_model.tik.loading import Imports
from device_model.tik.replay import replay
from device_model.tik.scalars import InputScalar
from device_model.tik.tensors import Declaration

_KERNEL_NAME = "kernel_name"


class Entry(NamedTuple):
    path: Path
    function: str


@lru_cache(maxsize=64)
def _imports(path: Path, product: Product) -> Imports:
    """One for each product, since a module may ask about the product as it is imported."""
    return Imports(path)


@contextmanager
def _users_code(doing: str, may_refuse: bool = False) -> Iterator[None]:
    try:
        yield
    except BuildError as error:
        raise ModelError(error.finding) from None
    except ModelError, Halted:
        raise
    except (Exception, SystemExit) as error:
        raise (may_refuse and refusal(error)) or ModelError(crash(error, doing)) from None


@contextmanager
def _opened(entry: Entry, product: Product) -> Iterator[Callable[..., Any]]:
    context.begin(Context(product))
    imports = _imports(entry.path, product)
    with imports.active():
        with _users_code(f"while importing {entry.path.name}"):
            module = imports.load()
        function = vars(module).get(entry.function)
        if not callable(function):
            own = inspect.getmembers(module, inspect.isfunction)
            names = [name for name, each in own if each.__module__ == module.__name__]
            message = f"{entry.path.name} has no function {entry.function!r}"
            raise usage_error(message, help=f"it has {', '.join(names) or 'none'}")
        yield function


@dataclass(frozen=True)
class Describe:
    """Returns the names of the tensor parameters, and the attributes."""

    entry: Entry
    inputs: int
    outputs: int

    def __call__(self, session: Session, addresses: list[int]) -> Any:
        with _opened(self.entry, DEFAULT_TIK_PRODUCT) as function:
            parameters = [
                each
                for each in inspect.signature(function).parameters.values()
                if each.name != _KERNEL_NAME and each.kind not in _VARIADIC
            ]
        count = self.inputs + self.outputs
        if len(parameters) < count:
            raise usage_error(
                f"{self.entry.function} takes {len(parameters)} parameters besides kernel_name, "
                f"but the reference has {self.inputs} inputs and {self.outputs} outputs",
                help="the entry takes a description of each input, then of each output",
            )
        names = [each.name for each in parameters[:count]]
        return names, tuple(map(_attribute, parameters[count:]))


_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def _attribute(parameter: inspect.Parameter) -> Attribute:
    """A default says little about the type: `scale=1` is often a float."""
    if parameter.default is parameter.empty:
        return Attribute(parameter.name, "any")
    default = parameter.default if _is_plain(parameter.default) else None
    return Attribute(parameter.name, "any", default, built_in=True)


def _is_plain(value: Any) -> bool:
    """Whether it means anything outside the operator's modules."""
    if type(value) in (list, tuple):
        return all(map(_is_plain, value))
    return type(value) in (bool, int, float, str)


@dataclass(frozen=True)
class Build:
    entry: Entry
    product: Product
    tensors: list[Any]
    attributes: Mapping[str, Any]

    def __call__(self) -> Kernel:
        with _opened(self.entry, self.product) as function:
            attributes = {name: _frozen(value) for name, value in self.attributes.items()}
            if _needs_kernel_name(function):
                attributes[_KERNEL_NAME] = self.entry.function
            with _users_code("while building the kernel", may_refuse=True):
                function(*self.tensors, **attributes)
        kernels = context.current().kernels
        if len(kernels) > 1:
            raise ModelError(Finding(Kind.NOT_MODELLED, "an operator that builds several kernels"))
        if not kernels:
            raise usage_error(f"{self.entry.function} returned without calling BuildCCE")
        return kernels[0]


def _frozen(attribute: Any) -> Any:
    """Operators expect their list attributes as tuples."""
    return tuple(map(_frozen, attribute)) if isinstance(attribute, list) else attribute


@lru_cache(maxsize=64)
def _needs_kernel_name(function: Callable[..., Any]) -> bool:
    parameter = inspect.signature(function).parameters.get(_KERNEL_NAME)
    return parameter is not None and parameter.default is parameter.empty


@dataclass(frozen=True)
class ProbeAll:
    builds: list[Build]

    def __call__(self, session: Session, addresses: list[int]) -> list[Probe]:
        return [self._probe(build) for build in self.builds]

    @staticmethod
    def _probe(build: Build) -> Probe:
        try:
            code = build().code
        except Refused:
            return Probe(False)
        except ModelError as error:
            return Probe(True, branches=error.finding.places)
        return Probe(True, blocks=code.blocks or 0, branches=frozenset(code.sites))


@dataclass(frozen=True)
class RunOperator:
    build: Build
    inputs: list[int]  # the buffer of each tensor
    outputs: list[int]
    buffers: list[tuple[str, int, str]]  # the name, element count and dtype of each

    def __call__(self, session: Session, addresses: list[int]) -> None:
        try:
            kernel = self.build()
        finally:
            for warning in context.current().warnings:
                session.report(warning)
        with _blaming(kernel):
            self._check_counts(kernel)
            tensors, scalars = {}, {}
            for argument, index in zip(kernel.inputs, self.inputs, strict=True):
                if isinstance(argument, InputScalar):
                    dtype = DType[self.buffers[index][2]].numpy
                    first = bytes_at(addresses[index], dtype.itemsize).view(dtype)[0]
                    scalars[argument.cell] = argument.encode(first)
                else:
                    self._check_dtype(argument, index)
                    tensors[argument.cell] = addresses[index]
            # An operator may leave out an output that it does not compute.
            for output, index in zip(kernel.outputs, self.outputs, strict=False):
                self._check_dtype(output, index)
                tensors[output.cell] = addresses[index]
                if (data := initial_bytes(output)) is not None:
                    session.fill(addresses[index], data)
            hidden = kernel.hidden()
        replay(session, kernel.code, tensors, scalars, hidden)

    def _check_dtype(self, tensor: Declaration, index: int) -> None:
        """Operators do view tensors as other dtypes, but then the number of bytes stays."""
        name, count, dtype = self.buffers[index]
        bits = tensor.type.bits
        same_count = isinstance(tensor.nbytes, int) and tensor.nbytes * 8 == count * bits
        if same_count and bits != DType[dtype].bits:
            raise Refused(f"the kernel is built for {name} of {tensor.type}, not {dtype}")

    def _check_counts(self, kernel: Kernel) -> None:
        if kernel.flowtable:
            raise not_modelled("a flowtable, which needs the operator's host tiling code,")
        if len(kernel.inputs) != len(self.inputs) or len(kernel.outputs) > len(self.outputs):
            raise BuildError(
                Kind.USAGE,
                f"BuildCCE is given {len(kernel.inputs)} inputs and {len(kernel.outputs)} outputs, "
                f"but the reference has {len(self.inputs)} and {len(self.outputs)}",
            )


@contextmanager
def _blaming(kernel: Kernel) -> Iterator[None]:
    """The user's code has returned, so the nearest line is its call of BuildCCE."""
    try:
        yield
    except BuildError as error:
        raise ModelError(replace(error.finding, places=(kernel.place,))) from None


@dataclass(frozen=True)
class RunScript:
    path: Path
    product: Product | None
    timeout: float
    folder: Path = field(default_factory=Path.cwd)

    def __call__(self, session: Session, addresses: list[int]) -> None:
        debugged: list[Kernel] = []

        def debug(kernel: Kernel, feed: Mapping[str, Any]) -> list[np.ndarray]:
            with session.untimed():
                outcome = run_kernel(kernel, feed, self.timeout)
            debugged.append(kernel)
            for finding in outcome.findings:
                session.report(finding)
            if outcome.outputs is None:
                raise Halted
            return outcome.outputs

        script = Context(self.product or DEFAULT_TIK_PRODUCT, bool(self.product), debug=debug)
        context.begin(script)
        try:
            with Imports(self.path).active(), chdir(self.folder), _users_code("in the script"):
                self._execute()
        finally:
            for warning in script.warnings:
                session.report(warning)
        if not debugged:
            raise usage_error(
                f"{self.path.name} ran no kernel",
                help="call tikdb.start_debug in it, or give its entry function to "
                "`ascend-verify check`",
            )

    def _execute(self) -> None:
        sys.path.insert(0, str(self.path.parent))
        sys.argv = [str(self.path)]
        try:
            runpy.run_path(str(self.path), run_name="__main__")
        except SystemExit as end:
            if end.code:
                raise
