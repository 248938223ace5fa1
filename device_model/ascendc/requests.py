"""The Python functions that host C++ can call with `av::Request("name", &payload)`."""

from collections.abc import Callable

from device_model.products import Product
lazy from device_model.ascendc import matmul_tiling


def handlers(product: Product, seed: int) -> dict[str, Callable[[int], None]]:
    def get_tiling(payload: int) -> None:
        matmul_tiling.get_tiling(payload, product, seed)

    return {"GetTiling": get_tiling}
