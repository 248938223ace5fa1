"""The six products and their SoC variants. API support is declared with each instruction."""

from device_model.products.catalogue import (
    AI_CORE_PRODUCTS,
    DEFAULT_PRODUCT,
    PRODUCTS,
    SOCS,
    find_product,
)
from device_model.products.profile import MAX_LAUNCH_BLOCKS, Memory, Product

__all__ = [
    "AI_CORE_PRODUCTS",
    "DEFAULT_PRODUCT",
    "MAX_LAUNCH_BLOCKS",
    "PRODUCTS",
    "SOCS",
    "Memory",
    "Product",
    "find_product",
]
