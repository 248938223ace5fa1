"""Where the parts of each drawing go, in SVG units."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import prod
from typing import Any

from device_model.findings import Place
from device_model.units import ceil_div
from harness.reporting.grids import OUTSIDE, RIGHT, UNWRITTEN, WRONG
from harness.terminal import source_line

MAP_WIDTH = 896
_STATES = {RIGHT: "right", UNWRITTEN: "unwritten", WRONG: "wrong"}
LANE, ROW = 128, 28
_PIPES = ("S", "MTE2", "MTE1", "M", "V", "FIX", "MTE3")  # as data flows


def lay_out_map(grid: Mapping[str, Any]) -> dict[str, Any]:
    states, cores = grid["states"], grid["cores"]
    across = min(MAP_WIDTH // len(states[0]), 28)
    down = max(min(max(across, 18), 480 // len(states)), 10)
    tiles = [list(zip(*row, strict=True)) for row in zip(cores, grid["tiles"], strict=True)]
    rows_each = grid["cell"][0] * (1 if grid["matrix"] else grid["width"])
    every = ceil_div(36, down)
    return {
        **grid,
        "shape": tuple(grid["shape"]),
        "elements": prod(grid["shape"]),
        "size": (across * len(states[0]), down * len(states)),
        "step": (across, down),
        "runs": list(_runs(grid, across, down)),
        "tile_borders": _borders(tiles, states, across, down),
        "core_borders": _borders(cores, states, across, down),
        "labels": list(_core_labels(cores, states, across, down)),
        "ticks": [(row * down, row * rows_each) for row in range(0, len(states), every)],
    }


def _spans(row: Sequence[Any]) -> Iterator[tuple[Any, int, int]]:
    start = 0
    for value, group in groupby(row):
        stop = start + len(list(group))
        yield value, start, stop
        start = stop


def _runs(grid: Mapping[str, Any], across: int, down: int) -> Iterator[dict[str, Any]]:
    (high, wide), width, count = grid["cell"], grid["width"], prod(grid["shape"])
    for y, row in enumerate(zip(grid["states"], grid["cores"], grid["tiles"], strict=True)):
        for (state, core, tile), start, stop in _spans(list(zip(*row, strict=True))):
            first, last = start * wide, min(stop * wide, width) - 1
            if grid["matrix"]:
                bottom = min((y + 1) * high, count // width) - 1
                where = f"rows {y * high} to {bottom}, columns {first} to {last}"
            else:
                where = f"elements {y * width + first:,} to {min(y * width + last, count - 1):,}"
            writer = f": {core}" * bool(core) + f", tile {tile}" * bool(tile)
            if state != OUTSIDE:
                box = start * across, y * down, (stop - start) * across
                yield {"box": box, "state": _STATES[state], "title": where + writer}


def _borders(
    owners: Sequence[Sequence[Any]], states: Sequence[Sequence[int]], across: int, down: int
) -> str:
    """A path along every edge between two cells with different owners."""
    moves = []
    for y, row in enumerate(owners):
        for x, owner in enumerate(row):
            if states[y][x] != OUTSIDE and x and owner != row[x - 1]:
                moves.append(f"M{x * across} {y * down}v{down}")
        differs = [y and states[y][x] and row[x] != owners[y - 1][x] for x in range(len(row))]
        for is_edge, start, stop in _spans(differs):
            moves += [f"M{start * across} {y * down}h{(stop - start) * across}"] * is_edge
    return "".join(moves)


def _core_labels(
    cores: Sequence[Sequence[str]], states: Sequence[Sequence[int]], across: int, down: int
) -> Iterator[tuple[int, int, str]]:
    """Where a core's part begins, if its name fits there without hiding a wrong cell."""
    named_above: set[str] = set()
    for y, row in enumerate(zip(cores, states, strict=True)):
        named_above &= set(row[0])
        for (core, state), start, stop in _spans(list(zip(*row, strict=True))):
            fits = (stop - start) * across > 7 * len(core) + 6
            if core and fits and core not in named_above and (state == RIGHT or stop - start > 16):
                named_above.add(core)
                yield start * across + 4, y * down + down // 2 + 4, core


def lay_out_lanes(drawing: Mapping[str, Any]) -> dict[str, Any]:
    steps = drawing["steps"]
    cores = list(dict.fromkeys(step["core"] for step in steps))
    used = {(step["core"], step["pipe"]) for step in steps}
    lanes = [(core, pipe) for core in cores for pipe in _PIPES if (core, pipe) in used]
    placed, y = [], 52
    for step in steps:
        y += ROW * bool(step["skipped"])
        place = step["place"] and Place(*step["place"])
        x = LANE * lanes.index((step["core"], step["pipe"])) + LANE // 2
        placed.append(step | {"x": x, "y": y, "place": place, "code": place and source_line(place)})
        y += ROW
    sides = [step for role in ("first", "second") for step in placed if step["role"] == role]
    return {
        "lanes": [(LANE * index + LANE // 2, *lane) for index, lane in enumerate(lanes)],
        "size": (LANE * len(lanes), y - ROW // 2),
        "steps": placed,
        "orderings": [_arrow(placed[i], step) for step in placed for i in step["after"]],
        "race": _bow(sides[0], sides[-1]),
    }


def _bow(first: Mapping[str, Any], second: Mapping[str, Any]) -> str:
    """A curve, so that it cannot be taken for an ordering or hide one."""
    (x, y), (to_x, to_y) = ((step["x"], step["y"]) for step in (first, second))
    if x == to_x:
        edge = x + LANE // 2 - 12
        return f"M{edge} {y}C{edge + 24} {y} {edge + 24} {to_y} {edge} {to_y}"
    return f"M{x} {y}C{x} {to_y} {x} {to_y} {to_x} {to_y}"


def _arrow(source: Mapping[str, Any], target: Mapping[str, Any]) -> str:
    """Between the boxes' sides, running down the gutter next to the target's lane."""
    half, rightward = LANE // 2 - 12, target["x"] > source["x"]
    start = source["x"] + (half if rightward else -half)
    end, gutter = (target["x"] + (-1 if rightward else 1) * reach for reach in (half, half + 12))
    return f"M{start} {source['y']}H{gutter}V{target['y']}H{end}"
