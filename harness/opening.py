"""Opens the user's operator and lists what to check it on. Nothing here imports torch."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from device_model.ascendc import coverage
from device_model.dtypes import DType
from device_model.findings import ModelError, usage_error
from device_model.operators import Definition, Operator, Row
from device_model.products import SOCS, Product
from harness.options import Options
lazy from device_model import ascendc, tik


class Target(NamedTuple):
    """One build of an operator. Targets are checked apart, so they can be checked anywhere."""

    product: Product
    row: Row

    @property
    def dtype(self) -> str:
        """What --dtype selects this row by."""
        return str((*self.row.inputs, *self.row.outputs)[0])

    @property
    def unmodelled(self) -> list[str]:
        dtypes = (*self.row.inputs, *self.row.outputs)
        return [str(d) for d in dtypes if not isinstance(d, DType) or d == DType.int4]


def python_entry(text: str) -> tuple[Path, str] | None:
    """The parts of `file.py:name`. The name is "" when only the file is given."""
    match = re.fullmatch(r"(.+\.py)(?::([\w.]+))?", text, re.IGNORECASE)
    return (Path(match[1]), match[2] or "") if match else None


def is_tik(path: str) -> bool:
    entry = python_entry(path)
    return bool(entry and entry[1])


def open_ascendc(path: str, include: Sequence[str], define: Sequence[str]) -> Operator:
    operator: Operator = ascendc.open_operator(Path(path), [Path(p) for p in include], define)
    return operator


def open_for_check(options: Options) -> Operator:
    """A nightly run follows the kernel's branches, which needs a build of its own."""
    covered = [coverage.DEFINE] * (options.profile == "nightly")
    return open_ascendc(options.path, options.include, [*options.define, *covered])


def open_tik(path: str, inputs: int, outputs: int) -> Operator:
    file, _, function = path.rpartition(":")
    operator: Operator = tik.open_operator(Path(file), function, inputs, outputs)
    return operator


def list_targets(definition: Definition, options: Options) -> list[Target]:
    products = options.product or definition.products
    if not products:
        raise usage_error(f"{definition.name} names no product that we model", "pass --product")
    if options.profile == "nightly" and not options.product:
        products = (*products, *_other_core_counts(products))
    if options.dtype and is_tik(options.path):  # a builder declares no dtypes, so try any
        rows = [_uniform_row(definition, name) for name in options.dtype]
        return [Target(product, row) for product in products for row in rows]
    targets = list(dict.fromkeys(Target(p, row) for p in products for row in definition.rows_on(p)))
    offered = list(dict.fromkeys(target.dtype for target in targets))
    if missing := [name for name in options.dtype if name not in offered]:
        raise usage_error(
            f"{definition.name} has no {missing[0]} row on {', '.join(map(str, products))}",
            help=f"its first input takes {', '.join(offered)}",
        )
    return [target for target in targets if target.dtype in (options.dtype or offered)]


def _other_core_counts(products: Sequence[Product]) -> list[Product]:
    """One SoC for each further core count in these products' families."""
    socs = {(soc.family, soc.vector_cores): soc for soc in reversed(SOCS)}
    families = {product.family for product in products}
    covered = {(product.family, product.vector_cores) for product in products}
    return [soc for key, soc in socs.items() if soc.family in families and key not in covered]


def _uniform_row(definition: Definition, name: str) -> Row:
    if name not in DType.__members__:
        raise usage_error(f"unknown dtype {name!r}", f"use {', '.join(DType.__members__)}")
    return Row((DType[name],) * len(definition.inputs), (DType[name],) * len(definition.outputs))


def compile_all(operator: Operator, targets: Sequence[Target]) -> None:
    """Fill the cache, on every core. A failure is reported when its target is checked."""
    broken: set[Product] = set()

    def compile_one(target: Target) -> None:
        if not target.unmodelled and target.product not in broken:
            try:
                operator.prepare(*target)
            except ModelError:
                broken.add(target.product)

    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        list(pool.map(compile_one, targets))
