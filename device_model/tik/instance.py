"""The `Tik` object that an operator builds its kernel with."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from device_model.findings import Kind
from device_model.products import Memory
from device_model.tik import context
from device_model.tik.errors import bad_parameter, not_modelled, user_place
from device_model.tik.kernel import Kernel, arguments, finish
from device_model.tik.methods import Methods
from device_model.tik.tensors import Declaration
lazy from device_model.tik.standins.tik import Dprofile

_MAX_ARGUMENTS = 192


class Tik(Methods):
    def __init__(
        self,
        profiling: Any = None,
        disable_debug: bool = True,
        err_msg_level: int = 0,
        block_size: int = 32,
    ) -> None:
        if block_size != 32:
            raise not_modelled(f"a block_size of {block_size}")
        super().__init__()
        self.tikdb = Debugger()

    @property
    def d_profiling(self) -> Any:
        return Dprofile()

    def BuildCCE(
        self,
        kernel_name: str,
        inputs: Any,
        outputs: Any,
        output_files_path: str | None = None,
        enable_l2: bool = False,
        config: Any = None,
        flowtable: Any = None,
        evaluates: Any = None,
        extend_params: Any = None,
    ) -> Tik:
        program = self._program
        if evaluates:
            raise not_modelled("BuildCCE with evaluates")
        groups = [arguments(group) for group in (inputs, outputs, flowtable)]
        listed = [argument for group in groups for argument in group]
        program.require("the number of kernel arguments", len(listed), 0, _MAX_ARGUMENTS)
        for name, count in Counter(argument.name for argument in listed).items():
            if count > 1:
                raise bad_parameter(f"{count} of the kernel's arguments are named {name!r}")
        cells = {argument.cell for argument in listed}
        others = [t for t in self._globals if t.cell in program.used and t.cell not in cells]
        for tensor in others:
            if not tensor.is_workspace and tensor.init_value is None:
                raise bad_parameter(f"{tensor.name} is used, but is no input, output or workspace")
        code = finish(program, self._blocks, self._runs_on_cube())
        results = [each for each in groups[1] if isinstance(each, Declaration)]
        if len(results) < len(groups[1]):
            raise bad_parameter("an InputScalar cannot be an output")
        self.tikdb.kernel = Kernel(code, user_place(), groups[0], results, groups[2], others)
        context.current().kernels.append(self.tikdb.kernel)
        return self

    def _runs_on_cube(self) -> bool:
        program = self._program
        memories = {program.cells[storage] for storage in program.used} - {Memory.GM}
        on_cube = program.product.split and bool(memories - {Memory.UB})
        if on_cube and Memory.UB in memories:
            raise not_modelled(f"a TIK kernel for both cube and vector cores of {program.product}")
        return on_cube

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)

        def missing(*args: Any, **kwargs: Any) -> None:
            if not self._program.unreachable:
                self._require_support(name)
                raise not_modelled(f"Tik.{name}")

        return missing


class Debugger:
    """`tikdb`, without its prompt."""

    kernel: Kernel | None = None

    def start_debug(
        self, feed_dict: Mapping[str, Any], interactive: bool = True, desc_tensor: Any = None
    ) -> list[np.ndarray]:
        debug = context.current().debug
        if debug is None or desc_tensor:
            raise not_modelled("desc_tensor" if debug else "start_debug inside an operator")
        if self.kernel is None:
            raise bad_parameter("start_debug needs a kernel: call BuildCCE first")
        return debug(self.kernel, feed_dict)

    def debug_print(self, expr: str) -> None:
        context.current().warn(Kind.NOT_MODELLED, "debug_print is not modelled, and prints nothing")
