"""Sizes and shapes, aimed at the edges where tiling goes wrong."""

from collections.abc import Sequence
from functools import cache, lru_cache

from hypothesis import strategies as st

from device_model.units import ceil_div
from harness.cases import Shape
from harness.shapes import Point, Template, same, smallest_point

MAX_REPEATS = 255
CORE_COUNTS = (7, 8, 10, 20, 24, 30, 32, 40, 48)
# One element either way, and a 32-byte block or a 64-byte line of the common dtypes.
OFFSETS = (0, 0, 0, 0, 1, 1, -1, -1, 2, 8, -8, 16, -16, 17, 32, -32)


@cache
def _edges(extra_units: tuple[int, ...]) -> list[int]:
    """Blocks, lines, repeats and tiles are powers of two; cores and 255 repeats multiply them."""
    factors = (1, 1, 1, 3, MAX_REPEATS, *extra_units)
    return sorted(factor << power for factor in factors for power in range(3, 32))


@lru_cache(maxsize=4096)
def _sizes(low: int, high: int, units: tuple[int, ...]) -> st.SearchStrategy[int]:
    def inside(size: int) -> int:
        return min(max(size, low), high)

    magnitudes = st.sampled_from(range(low.bit_length(), high.bit_length() + 1))
    # Hypothesis favours small integers, so each is scrambled to cover its octave evenly.
    spread = st.builds(
        lambda bits, n: inside((1 << bits >> 1) + n * 2654435761 % max(1 << bits >> 1, 1)),
        magnitudes,
        st.integers(0, 1 << 24),
    )
    edges = [edge for edge in _edges(units) if low <= edge <= high]
    if not edges:
        return st.integers(low, high)
    near_edge = st.builds(
        lambda edge, offset: inside(edge + offset), st.sampled_from(edges), st.sampled_from(OFFSETS)
    )
    return st.one_of(spread, near_edge)


def sizes(
    min_value: int = 1,
    max_value: int = 1 << 16,
    *,
    multiple_of: int = 1,
    cores: Sequence[int] = CORE_COUNTS,
) -> st.SearchStrategy[int]:
    """Lengths of every magnitude, half of them at or beside a multiple of a block or a tile."""
    counts = _sizes(ceil_div(min_value, multiple_of), max_value // multiple_of, tuple(cores))
    return counts if multiple_of == 1 else counts.map(lambda count: count * multiple_of)


def points(
    templates: Sequence[Template], max_elements: int, cores: Sequence[int] = CORE_COUNTS
) -> st.SearchStrategy[Point]:
    """Sizes for one of the templates, such that no input has over `max_elements`."""
    # Built once: making a strategy costs more than drawing from it.
    starts = st.sampled_from([smallest_point(template) for template in templates])
    orders = {t.names: st.permutations(t.names[::-1]) for t in templates}
    # A cap on the whole, or every shape of several sizes would be near the limit.
    caps = st.sampled_from([max(max_elements >> shift, 1) for shift in (8, 6, 4, 2, 0)])

    @st.composite
    def point(draw: st.DrawFn) -> Point:
        drawn = draw(starts)
        names = drawn.template.names
        limit = draw(caps) if len(names) > 1 else max_elements
        for name in draw(orders[names]) if len(names) > 1 else names:
            drawn = drawn.resized(name, draw(sizes(1, drawn.room(name, limit), cores=cores)))
        return drawn

    return point()


def shapes(
    *, min_dims: int = 1, max_dims: int = 4, max_elements: int = 1 << 16
) -> st.SearchStrategy[Shape]:
    templates = [t for rank in range(min_dims, max_dims + 1) for t in same(1, [rank]).templates]
    return points(templates, max_elements).map(lambda point: point.shapes[0] or ())
