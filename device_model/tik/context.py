"""What the toolkit keeps in process-wide state while an operator builds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from device_model.findings import Finding, Kind
from device_model.products import SOCS, Product, find_product
from device_model.tik.errors import not_modelled, user_place
lazy from device_model.tik.kernel import Kernel

DEFAULT_TIK_PRODUCT = find_product("910")


@dataclass
class Context:
    product: Product = DEFAULT_TIK_PRODUCT
    pinned: bool = True  # the product was asked for, so the user's code cannot change it
    kernels: list[Kernel] = field(default_factory=list)  # one for each BuildCCE
    warnings: list[Finding] = field(default_factory=list)
    debug: Callable[[Kernel, Mapping[str, Any]], list[np.ndarray]] | None = None

    def select(self, soc: str, core_type: str | None = "AiCore") -> None:
        """The user's code names a SoC."""
        chosen = _find_soc(soc, vector_core=core_type == "VectorCore")
        if not self.pinned:
            if chosen is None:
                raise not_modelled(f"the SoC {soc}")
            self.product = chosen
        elif chosen is None or chosen.family != self.product.family:
            message = f"the code selects {soc}, but is checked on {self.product.soc}"
            self.warn(Kind.UNSUPPORTED_ON_PRODUCT, message)

    def warn(self, kind: Kind, message: str) -> None:
        self.warnings.append(Finding(kind, message, (user_place(),), severity="warning"))


def _find_soc(name: str, vector_core: bool) -> Product | None:
    named = [soc for soc in SOCS if name.lower() in (soc.soc.lower(), soc.short_soc)]
    return min(named, key=lambda soc: vector_core == bool(soc.cube_cores), default=None)


_current = Context()


def current() -> Context:
    return _current


def begin(context: Context) -> None:
    global _current
    _current = context
