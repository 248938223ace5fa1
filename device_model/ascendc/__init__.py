"""The Ascend C front end: compiles users' sources against our headers, and launches them."""

# The worker imports this package too, and starts sooner without the toolchain.
lazy from device_model.ascendc.direct import DirectKernel
lazy from device_model.ascendc.front_end import build, find_sources, open_kernel, open_operator
lazy from device_model.ascendc.programs.verdict import run_program

__all__ = ["DirectKernel", "build", "find_sources", "open_kernel", "open_operator", "run_program"]
