"""The tables of `ascend-verify products`."""

from collections.abc import Sequence
from pathlib import Path

import device_model
from device_model import cache
from device_model.products import PRODUCTS, SOCS, Memory
lazy from device_model.isa import catalogue

_MEMORIES = (Memory.UB, Memory.L1, Memory.L0A, Memory.L0B, Memory.L0C)


def print_products() -> None:
    header = ["product", "SoC", "cube", "vector", *(f"{m.name} KiB" for m in _MEMORIES)]
    rows = [
        [
            *(p.name, p.soc, p.cube_cores, p.vector_cores),
            *(p.memory_bytes[memory] >> 10 for memory in _MEMORIES),
            *(p.event_ids, "saturates" if p.saturates else "inf", p.title),
        ]
        for p in PRODUCTS.values()
    ]
    print(_table([[*header, "events", "overflow", ""], *rows]))
    for family in PRODUCTS:
        if variants := [soc for soc in SOCS if soc.family == family and soc.name != family]:
            names = (f"{soc.name} ({soc.vector_cores})" for soc in variants)
            print(f"{family} variants (vector cores): {', '.join(names)}")
    # Loading every instruction takes a second, so the table is kept until the model changes.
    files = sorted(Path(device_model.__file__).parent.rglob("*.py"))
    name = cache.digest(*(f"{file} {file.stat().st_mtime_ns}" for file in files))
    table = cache.cached("tables", name, lambda path: path.write_text(_api_table()))
    print(f"\n{table.read_text()}", end="")


def _api_table() -> str:
    # Products that agree share an entry, which keeps each line short.
    apis = []
    for api in sorted((a for a in catalogue().values() if a.public), key=lambda api: api.title):
        by_support: dict[str, list[str]] = {}
        for family in PRODUCTS:
            if support := api.describe(family):
                by_support.setdefault(support, []).append(family)
        entries = (f"{' '.join(families)}: {support}" for support, families in by_support.items())
        apis.append([api.title, "; ".join(entries) or "none"])
    return _table([["API", "products that have it"], *apis])


def _table(rows: Sequence[Sequence[object]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, map(str, row), widths, strict=True)) for row in rows)
    return "".join(f"{line.rstrip()}\n" for line in lines)
