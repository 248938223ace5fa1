"""`tbe.common.platform` and `te.platform`: answers about the product."""

import string
from collections.abc import Callable
from typing import Any

from device_model.products import Memory, Product
from device_model.tik import context, support
from device_model.tik.errors import not_modelled

scope_gm = "global"
scope_ubuf = "local.UB"
scope_cbuf = "local.L1"
scope_ca = "local.L0A"
scope_cb = "local.L0B"
scope_cc = "local.L0C"
scope_reg = "local.REG"
scope_cbuf_fusion = "local.L1_Fusion"

SOC_VERSION = "SOC_VERSION"
FULL_SOC_VERSION = "FULL_SOC_VERSION"
SHORT_SOC_VERSION = "SHORT_SOC_VERSION"
AICORE_TYPE = "AICORE_TYPE"
CORE_NUM = "CORE_NUM"
CUBE_CORE_CNT = "CUBE_CORE_CNT"
VECTOR_CORE_CNT = "VECTOR_CORE_CNT"
UB_SIZE = "UB_SIZE"
L1_SIZE = "L1_SIZE"
L0A_SIZE = "L0A_SIZE"
L0B_SIZE = "L0B_SIZE"
L0C_SIZE = "L0C_SIZE"
CUBE_SIZE = "CUBE_SIZE"
UB_BLOCK_SIZE = "ubblock_size"

ASCEND_310 = "Ascend310"
ASCEND_310B = "Ascend310B"
ASCEND_310P = "Ascend310P"
ASCEND_610 = "Ascend610"
ASCEND_910 = "Ascend910"
ASCEND_910B = ASCEND_910H = "Ascend910B"
ASCEND_910M = "Ascend910A"
ASCEND_910P = "Ascend910ProA"
ASCEND_910_93 = "Ascend910_93"
AS31XM1 = "AS31XM1"
BS9SX1A = "BS9SX1A"
HI3796CV300CS = "Hi3796CV300CS"
HI3796CV300ES = "Hi3796CV300ES"
SD3403 = ASCEND_SD = "SD3403"

VERSION_CLOUD = "cloud"
VERSION_MINI = "mini"
VERSION_MINI_NG1 = "mini_ng1"
VERSION_SHISI = "smallhisi"

VECTOR_INST_BLOCK_NUM = 8
VECTOR_INST_BLOCK_WIDTH = 256
VECTOR_INST_MAX_REPEAT_TIMES = 255
ELEMENTS_VECTOR_OP_FP16 = 128
BLOCK_IN = BLOCK_OUT = BLOCK_REDUCE = C0_SIZE = 16
BLOCK_REDUCE_INT8 = 32


def _size_of(memory: Memory) -> Callable[[Product], int]:
    return lambda product: product.memory_bytes[memory]


_SPECS: dict[str, Callable[[Product], Any]] = {
    SOC_VERSION: lambda product: product.short_soc_version,
    SHORT_SOC_VERSION: lambda product: product.short_soc_version,
    FULL_SOC_VERSION: lambda product: product.soc,
    AICORE_TYPE: lambda product: "AiCore" if product.cube_cores else "VectorCore",
    CORE_NUM: lambda product: product.vector_cores,
    CUBE_CORE_CNT: lambda product: product.cube_cores,
    VECTOR_CORE_CNT: lambda product: product.vector_cores,
    CUBE_SIZE: lambda product: [16, 16, 16],
    **{f"cube_{axis}_size": lambda product: 16 for axis in "mkn"},
    UB_BLOCK_SIZE: lambda product: 32,
    **{f"{memory.name}_SIZE": _size_of(memory) for memory in Memory if memory != Memory.GM},
}


def get_soc_spec(key: str) -> Any:
    if key not in _SPECS:
        raise not_modelled(f"get_soc_spec({key!r})")
    return _SPECS[key](context.current().product)


def set_current_compile_soc_info(
    soc_version: str,
    core_type: str | None = "AiCore",
    aicore_num: Any = None,
    l1_fusion: Any = None,
) -> str:
    if int(aicore_num or 0):
        raise not_modelled("choosing aicore_num")
    context.current().select(soc_version, core_type)
    return "success"


te_set_version = set_current_compile_soc_info


def api_check_support(intrinsic: str, dtype: str = "") -> bool:
    """Operators ask about the TVM front end's names too, to learn what the chip has."""
    for prefix in ("tik.", "tbe.dsl.", "te.lang.cce.", "Intrinsic_"):
        if intrinsic.startswith(prefix):
            method = intrinsic.removeprefix(prefix)
            if not support.is_listed(method):
                raise not_modelled(f"whether a product supports {intrinsic}")
            return support.supports(context.current().product, method, dtype)
    return False


intrinsic_check_support = api_check_support


def get_bit_len(dtype: str) -> int:
    return 8 if dtype == "bool" else int(dtype.lstrip(string.ascii_letters))


def get_block_size() -> int:
    return 32


def get_align_factor(dtype: str) -> tuple[int, int]:
    size = min(get_bit_len(dtype) // 8, 4)
    return 32 // size, size


def get_product_version() -> str:
    family = context.current().product.family
    return VERSION_MINI_NG1 if family.startswith("310") else VERSION_CLOUD


def _register(*_: Any, **__: Any) -> Callable[[Any], Any]:
    """Registering with the graph compiler does not change what an operator builds."""
    return lambda function: function


def _note(*_: Any, **__: Any) -> None:
    """Nor do the notes that it leaves for the graph compiler."""


register_operator = register_operator_compute = register_op_compute = _register
register_param_generalization = op_info_register = _register


class fusion_manager:
    register = staticmethod(_register)
    set_tik_tensor = staticmethod(_note)


fusion_manager.fusion_manager = fusion_manager  # type: ignore[attr-defined]


class get_context:
    add_compile_info = add_build_json_result = add_build_res = staticmethod(_note)

    def get_op_mode(self) -> str:
        return "static"


class CceProductParams:
    def getParams(self, key: str) -> Any:
        return get_soc_spec({"Unified_Buffer": UB_SIZE, "L1_Buffer": L1_SIZE}.get(key, key))
