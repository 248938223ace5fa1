"""The ways into the Ascend C front end."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from device_model.ascendc import bundles, dialect, host_build
from device_model.ascendc.direct import DirectKernel, build_entry, kernel_source
from device_model.ascendc.operator import AscendCOperator
from device_model.ascendc.project import SOURCE_SUFFIXES, Project, is_project
from device_model.ascendc.sources import Options, read_text
from device_model.ascendc.toolchain import in_parallel
from device_model.dtypes import DType
from device_model.findings import Finding, Kind, ModelError, usage_error
from device_model.products import DEFAULT_PRODUCT, Product

Folders = Sequence[str | Path]


def open_operator(
    path: str | Path, include: Folders = (), defines: Sequence[str] = ()
) -> AscendCOperator:
    """From a project folder, `folder:Operator` or a generated bundle."""
    return AscendCOperator(Project.at(path, Options.checked(include, defines)))


def open_kernel(
    path: str | Path,
    product: Product,
    entry: str | None = None,
    include: Folders = (),
    defines: Sequence[str] = (),
) -> DirectKernel:
    return DirectKernel(Path(path).resolve(), product, entry, Options.checked(include, defines))


def _is_kernel_file(path: Path) -> bool:
    return path.suffix.lower() in SOURCE_SUFFIXES and path.is_file()


def find_sources(path: str | Path) -> list[Path]:
    """The operator projects, bundles and direct-launch kernels at or under a path."""
    if not Path(path).is_dir():
        return [Path(path)]
    found = []
    for name, folders, files in os.walk(path):
        folder = Path(name)
        folders[:] = [
            each
            for each in folders
            if not each.startswith(".")
            and each not in ("op_host", "op_kernel", "build", "build_out")
        ]
        if is_project(folder):
            found.append(folder)
            folders.clear()
            continue
        for file in map(folder.joinpath, files):
            if _is_kernel_file(file):
                code = dialect.without_comments(read_text(file))
                if re.search(r"\b__global__\b[^;{]*\{", code):
                    found.append(file)
            elif (
                file.suffix.lower() in (".txt", ".py")
                and file.is_file()
                and bundles.is_bundle(file)
            ):
                found.append(file)
    return sorted(found)


def build(
    path: str | Path,
    products: Sequence[Product],
    include: Folders = (),
    defines: Sequence[str] = (),
) -> None:
    """Compiles without running: for the operator's own products when none are given."""
    if _is_kernel_file(Path(path)):
        for product in products or [DEFAULT_PRODUCT]:
            _build_kernel_file(Path(path).resolve(), product, Options.checked(include, defines))
        return
    project = Project.at(path, Options.checked(include, defines))
    registered = host_build.describe(host_build.build(project.host_sources()))["operators"]
    for name in [project.chosen] if project.chosen or not registered else registered:
        _build_operator(AscendCOperator(replace(project, chosen=name)), products)


def _build_operator(operator: AscendCOperator, products: Sequence[Product]) -> None:
    definition = operator.definition
    builds = [
        (product, row)
        for product in products or definition.products or [DEFAULT_PRODUCT]
        for row in definition.rows_on(product)
        if all(isinstance(dtype, DType) for dtype in (*row.inputs, *row.outputs))
    ]
    if not builds:
        message = f"every dtype row of {definition.name} has a dtype or format that is not modelled"
        raise ModelError(Finding(Kind.NOT_MODELLED, message))
    in_parallel(lambda each: operator.compile(*each), builds)


def _build_kernel_file(path: Path, product: Product, options: Options) -> None:
    source = kernel_source(path, product, options)
    found = source.declarations()
    if not found.entries:
        raise usage_error(f"{path} defines no __global__ function")
    # Any one entry compiles the whole file; of templates, only those that the file itself uses.
    entry = next((entry for entry in found.entries if not entry.is_template), None)
    if entry:
        build_entry(source, found, entry)
    else:
        source.check()
