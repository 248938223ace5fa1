"""Builds the stand-in for any module of the vendor's packages.

Operator files import far more than their TIK code uses, so every name exists. A name that we do
not supply is a placeholder, which reports itself as not modelled when it is used.
"""

import re
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

from device_model.tik.errors import not_modelled
from device_model.tik.standins import parameters, platform, tik

PACKAGES = ("te", "tbe", "topi", "impl", "mindspore")


class _Registration:
    """MindSpore's operator descriptions: chains of calls that only its graph compiler reads."""

    def __getattr__(self, name: str) -> _Registration:
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> _Registration:
        return self


class StandIn(ModuleType):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.__path__: list[str] = []

    def __getattr__(self, name: str) -> Any:
        sources = _sources(self.__name__)
        if name == "__all__":
            return [key for source in sources for key in _exported(source)]
        if name.startswith("__"):
            raise AttributeError(name)
        found = (getattr(source, name) for source in sources if hasattr(source, name))
        value = next(found, None)
        setattr(self, name, StandIn(f"{self.__name__}.{name}") if value is None else value)
        return vars(self)[name]

    def _used(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise not_modelled(self.__name__)

    __call__ = __iter__ = __getitem__ = __contains__ = __index__ = __float__ = _used
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _used
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _used
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _used
    __hash__ = ModuleType.__hash__

    def __instancecheck__(self, instance: object) -> bool:
        """Nothing can be an instance of a class that cannot be called."""
        return False

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[type, ...]:
        return (type(self.__name__, (), {"__new__": staticmethod(self._used)}),)


class OpImplMode:
    HIGH_PERFORMANCE = "high_performance"
    HIGH_PRECISION = "high_precision"
    SUPER_PERFORMANCE = "super_performance"
    NORM_CLASS = "norm_class"
    SUPPORT_OUT_OF_BOUND_INDEX = "support_out_of_bound_index"


def _is_a2() -> bool:
    return platform.get_soc_spec("SHORT_SOC_VERSION") in ("Ascend910B", "Ascend910_93")


_ADAPTER = SimpleNamespace(
    OpImplMode=OpImplMode,
    check_support_block_size_16=lambda: False,
    check_supported_vcopy=lambda: platform.api_check_support("tik.vcopy"),
    after_v200=lambda: platform.api_check_support("tik.vcopy"),
    is_v200=_is_a2,
    is_v220=_is_a2,
    is_v300=lambda: False,
    is_vector_core=lambda: platform.get_soc_spec("AICORE_TYPE") == "VectorCore",
    # Every case is built for its own, known shapes.
    **dict.fromkeys(("is_dynamic_input", "is_unknown", "is_unknown_rank_input"), lambda _: False),
    get_soc_name=lambda: platform.get_soc_spec("SHORT_SOC_VERSION"),
    TBERegOp=_Registration(),
    DataType=_Registration(),
)
_TIK = (tik, platform, _ADAPTER)
_UTILITIES = (parameters, platform, _ADAPTER)

# The same functions have moved between modules from release to release, so a word in a module's
# dotted name decides what it holds. The last such word wins.
_BY_WORD: dict[str, tuple[object, ...]] = {
    "tik": _TIK,
    **dict.fromkeys(
        ("platform", "util", "utils", "context", "register", "op_info_register"), _UTILITIES
    ),
    **dict.fromkeys(("tvm", "tbe", "dsl", "lang", "classify", "operation"), ()),
}


def _exported(source: object) -> list[str]:
    """What `import *` takes: not the names that our own modules happen to import."""
    public = [
        key for key in vars(source) if re.fullmatch(r"[A-Z][A-Z0-9_]+|(check|get|scope)_.*", key)
    ]
    return getattr(source, "__all__", public)


def _sources(module: str) -> tuple[object, ...]:
    return next((_BY_WORD[word] for word in module.split(".")[::-1] if word in _BY_WORD), ())
