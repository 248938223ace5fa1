"""Tiling parameters for a direct launch, where no host code chooses them."""

from typing import NamedTuple

import torch
from hypothesis import strategies as st

from device_model.products import Memory, Product
from device_model.units import BLOCK
from harness.options import read_dtypes, read_product
from harness.strategies._sizes import sizes
from harness.tensors import torch_dtype

MAX_TILES_PER_BLOCK = 4


class Tiling(NamedTuple):
    total_length: int  # elements
    blocks: int
    tile_length: int  # elements; a whole number of 32-byte blocks
    buffers: int  # for each queue: 1, or 2 for double buffering


@st.composite
def tilings(
    draw: st.DrawFn,
    product: Product | str = "a2",
    dtype: torch.dtype | str = torch.float16,
    *,
    tensors: int = 3,
    even: bool = False,
) -> Tiling:
    """From one element to several tiles on every core, with `tensors` tiles fitting in UB.

    With `even`, every block gets the same number of full tiles.
    """
    chip = read_product(product)
    itemsize = torch_dtype(read_dtypes(dtype)[0]).itemsize
    blocks = draw(st.integers(1, chip.vector_cores))
    buffers = draw(st.sampled_from((1, 2)))
    room = min(chip.usable_bytes(Memory.UB), chip.scratch_offset) // (tensors * buffers * itemsize)
    tile = draw(sizes(1, room, multiple_of=BLOCK // itemsize))
    if even:
        total = blocks * tile * buffers * draw(st.integers(1, MAX_TILES_PER_BLOCK))
    else:
        full_tiles = draw(st.integers(0, blocks * MAX_TILES_PER_BLOCK - 1))
        total = full_tiles * tile + draw(st.sampled_from((1, tile, tile - 1)) | sizes(1, tile))
    return Tiling(total, blocks, tile, buffers)
