"""Every SoC that the model can be, and the names that select them."""

from dataclasses import replace

from device_model.findings import usage_error
from device_model.products.profile import Product

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30


def _kib(*sizes: int) -> tuple[int, ...]:
    return tuple(size * KIB for size in sizes)


_A2 = Product(
    family="a2",
    name="a2",
    title="Atlas A2 training and inference",
    soc="Ascend910B1",
    short_soc="ascend910b",
    arch=220,
    npu_arch=2201,
    split=True,
    cube_cores=24,
    vector_cores=48,
    memory_bytes=_kib(192, 512, 64, 64, 128, 1, 2),
    reserved_bytes=256,
    scratch_offset=184 * KIB,
    event_ids=8,
    saturates=False,
    system_workspace=16 * MIB,
    global_bytes=64 * GIB,
)
_A3 = replace(
    _A2,
    family="a3",
    name="a3",
    title="Atlas A3 training and inference",
    soc="Ascend910_9391",
    short_soc="ascend910_93",
)
_310B = Product(
    family="310b",
    name="310b",
    title="Atlas 200I/500 A2 inference",
    soc="Ascend310B1",
    short_soc="ascend310b",
    arch=300,
    npu_arch=3002,
    split=False,
    cube_cores=1,
    vector_cores=1,
    memory_bytes=_kib(248, 1024, 64, 64, 128, 1, 2),
    reserved_bytes=0,
    scratch_offset=248 * KIB,
    event_ids=8,
    saturates=False,
    system_workspace=16 * MIB,
    global_bytes=24 * GIB,
)
_310P = Product(
    family="310p",
    name="310p",
    title="Atlas inference, AI Core",
    soc="Ascend310P3",
    short_soc="ascend310p",
    arch=200,
    npu_arch=2002,
    split=False,
    cube_cores=8,
    vector_cores=8,
    memory_bytes=_kib(256, 1024, 64, 64, 256, 0, 0),
    reserved_bytes=0,
    scratch_offset=248 * KIB,
    event_ids=8,
    saturates=True,
    system_workspace=2 * MIB,
    global_bytes=48 * GIB,
)
_310P_VECTOR = replace(
    _310P,
    family="310p-vector",
    name="310p-vector",
    title="Atlas inference, Vector Core",
    cube_cores=0,
    vector_cores=7,
    memory_bytes=_kib(256, 0, 0, 0, 0, 0, 0),
)
_910 = replace(
    _310P,
    family="910",
    name="910",
    title="Atlas training",
    soc="Ascend910A",
    short_soc="ascend910",
    arch=100,
    npu_arch=1001,
    cube_cores=32,
    vector_cores=32,
    event_ids=4,
    global_bytes=32 * GIB,
)

PRODUCTS = {product.family: product for product in (_A3, _A2, _310B, _310P, _310P_VECTOR, _910)}
AI_CORE_PRODUCTS = tuple(product for product in PRODUCTS.values() if product.cube_cores)


def _variants(base: Product, cube: int, vector: int, socs: str) -> list[Product]:
    return [
        replace(base, name=soc.lower(), soc=soc, cube_cores=cube, vector_cores=vector)
        for soc in socs.split()
    ]


SOCS = (
    *PRODUCTS.values(),
    *_variants(_A3, 24, 48, "Ascend910_9381 Ascend910_9382 Ascend910_9392"),
    *_variants(_A3, 20, 40, "Ascend910_9362 Ascend910_9372"),
    *_variants(_A2, 24, 48, "Ascend910B2 Ascend910B2C"),
    *_variants(_A2, 20, 40, "Ascend910B3 Ascend910B4 Ascend910B4-1"),
    *_variants(_310B, 1, 1, "Ascend310B2 Ascend310B3 Ascend310B4"),
    *_variants(_310P, 10, 10, "Ascend310P1"),
    *_variants(_310P, 8, 8, "Ascend310P5 Ascend310P7"),
    replace(_310P_VECTOR, name="ascend310p1-vector", soc="Ascend310P1", vector_cores=8),
    *_variants(_910, 32, 32, "Ascend910ProA Ascend910PremiumA"),
    *_variants(_910, 30, 30, "Ascend910ProB"),
    # "ascend910b" means A2, as in an OpDef, so this older chip needs a name of its own.
    replace(_910, name="ascend910b-training", soc="Ascend910B", cube_cores=30, vector_cores=30),
)

DEFAULT_PRODUCT = PRODUCTS["a2"]  # for Ascend C that names none
_BY_NAME = (
    {product.soc.lower(): product for product in SOCS if product.cube_cores}
    | {product.short_soc: product for product in AI_CORE_PRODUCTS}
    | {product.name: product for product in SOCS}
)


def find_product(name: str) -> Product:
    """By product name, SoC name or an OpDef's short name, in any letter case."""
    if name.lower() not in _BY_NAME:
        raise usage_error(
            f"unknown product {name!r}",
            help=f"use one of {', '.join(PRODUCTS)}, or a SoC name such as Ascend910B4",
        )
    return _BY_NAME[name.lower()]
