"""What host code is told about the SoC, in the form that av/platform.h reads."""

from functools import cache

from device_model.products import PRODUCTS, SOCS, Memory, Product

_MIB, _GIB = 1 << 20, 1 << 30
# By architecture: the SocVersion, then the sizes and the bytes per cycle of L2 and global memory.
_SOC_FACTS = {
    100: (0, 32 * _MIB, 32 * _GIB, 110, 32),
    220: (1, 192 * _MIB, 64 * _GIB, 110, 32),
    200: (2, 16 * _MIB, 24 * 10**9, 114, 17),
    300: (3, 4 * _MIB, 32 * _GIB, 256, 17),
}
_SPEC_NAMES = ("ub", "l1", "l0_a", "l0_b", "l0_c", "bt", "fb0")  # in the order of Memory


def _extra_vector_cores(product: Product) -> int:
    """The Vector Cores that a 310P has beside its AI Cores."""
    if product.family != "310p":
        return 0
    same_chip = (soc for soc in SOCS if soc.soc == product.soc and not soc.cube_cores)
    return next(same_chip, PRODUCTS["310p-vector"]).vector_cores


@cache
def settings(product: Product) -> bytes:
    version, l2_bytes, global_bytes, l2_rate, global_rate = _SOC_FACTS[product.arch]
    # In the order of CoreMemType; a plain number is a memory that is not on the core.
    memories = (Memory.L0A, Memory.L0B, Memory.L0C, Memory.L1, l2_bytes, Memory.UB, global_bytes)
    ours = {
        "aic": product.cores,
        "aiv": product.vector_cores,
        "extra_vector_cores": _extra_vector_cores(product),
        "system_workspace": product.system_workspace,
        "soc_version": version,
        "npu_arch": product.npu_arch,
        f"rate{memories.index(l2_bytes)}": l2_rate,
        f"rate{memories.index(global_bytes)}": global_rate,
    }
    for index, memory in enumerate((*memories, Memory.FB, Memory.BT)):
        if isinstance(memory, Memory):
            ours[f"size{index}"] = product.memory_bytes[memory]
            ours[f"usable{index}"] = product.usable_bytes(memory)
        else:
            ours[f"size{index}"] = ours[f"usable{index}"] = memory
    sections: dict[str, dict[str, int] | dict[str, str]] = {
        "av": ours,
        "version": {
            "SoC_version": product.soc,
            "Short_SoC_version": product.short_soc_version,
            "NpuArch": str(product.npu_arch),
        },
        "SoCInfo": {
            "ai_core_cnt": product.cores,
            "cube_core_cnt": product.cube_cores,
            "vector_core_cnt": _extra_vector_cores(product) or product.vector_cores,
            "l2_size": l2_bytes,
            "memory_size": global_bytes,
        },
        "AICoreSpec": {
            **{
                f"{name}_size": n for name, n in zip(_SPEC_NAMES, product.memory_bytes, strict=True)
            },
            **{f"cube_{axis}_size": 16 for axis in "mnk"},
            "ubblock_size": 32,
            "vec_calc_size": 128,
        },
    }
    return "".join(
        f"{section} {key} {value}\n"
        for section, values in sections.items()
        for key, value in values.items()
    ).encode()
