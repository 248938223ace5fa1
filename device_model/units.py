"""The units that the device counts in, and rounding to them."""

BLOCK = 32  # bytes in a data block, the unit of on-chip alignment
FRACTAL = 16  # rows of a fractal
FRACTAL_BYTES = FRACTAL * BLOCK


def ceil_div(value: int, divisor: int) -> int:
    return -(-value // divisor)


def align_up(value: int, unit: int) -> int:
    return ceil_div(value, unit) * unit
