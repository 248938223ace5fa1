"""Loops, branches and scopes. Each body is recorded once, whatever its bounds or condition."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any

from device_model.dtypes import DType
from device_model.machine.state import AutoSync, Pipe
from device_model.products import MAX_LAUNCH_BLOCKS, Memory
from device_model.tik import context
from device_model.tik.bytecode import BLOCK_COUNT, BLOCK_INDEX, COUNTING, Op
from device_model.tik.errors import bad_parameter, not_modelled
from device_model.tik.expressions import Index, Value, cast, dtype_named, truth
from device_model.tik.program import Lifetime, Program, Variable
from device_model.tik.tensors import Tensor, as_count, as_index


@dataclass
class Loop:
    blocks: Index | None = None  # when it is the loop over cores
    threads: int = 1
    breaks: list[int] = field(default_factory=list)
    continues: list[int] = field(default_factory=list)


@dataclass
class _Branches:
    """The `if` and `elif` scopes that an `else` could continue."""

    exits: list[int]
    settled: bool  # one of them is sure to be taken
    lifetime: Lifetime
    end: int


class Control:
    def __init__(self) -> None:
        self._program = Program(context.current().product)
        self._loops: list[Loop] = []
        self._in_use: dict[Memory, Index] = dict.fromkeys(Memory, 0)  # bytes, by open scopes
        self._depth = 0
        self._branches: _Branches | None = None
        self._blocks: int | None = 1  # None when only the run can tell
        self._synchronised = True

    @contextmanager
    def _scope(self, unreachable: bool = False) -> Iterator[None]:
        program = self._program
        outer = program.lifetime, program.unreachable, self._in_use
        program.lifetime, self._in_use = Lifetime(), dict(self._in_use)
        program.unreachable |= unreachable
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            program.lifetime.over = True
            program.lifetime, program.unreachable, self._in_use = outer

    def for_range(
        self,
        begint: Any,
        endt: Any,
        name: str = "i",
        thread_num: int = 1,
        thread_type: str = "whole",
        block_num: Any = 1,
        dtype: str = "int32",
        for_type: str = "serial",
        **sub_blocks: Any,
    ) -> AbstractContextManager[Value]:
        if sub_blocks.get("enable_subblk"):
            raise not_modelled("for_range with enable_subblk")
        self._program.locate()
        self._program.require("thread_num", thread_num, 0, 4)
        begin, end, blocks = as_index(begint), as_count(endt), as_index(block_num)
        if isinstance(blocks, int) and blocks == 1:
            return self._serial(begin, end, max(thread_num, 1), dtype_named(dtype))
        both_constant = isinstance(blocks, int) and isinstance(end, int)
        whole = blocks == end if both_constant else blocks is end
        if not whole or not isinstance(begin, int) or begin or thread_num > 1:
            raise bad_parameter("a loop over cores runs from 0 to block_num, with thread_num 1")
        if self._program.in_core_loop:
            raise bad_parameter("a loop over cores cannot be inside another")
        return self._over_cores(blocks, dtype_named(dtype))

    @contextmanager
    def _serial(self, begin: Index, end: Index, threads: int, dtype: DType) -> Iterator[Value]:
        """As in the C that TIK generates, the bounds are read again on every pass."""
        program = self._program
        first = begin if isinstance(begin, int) else 0
        if first < 0 or (isinstance(end, int) and end < first):
            raise bad_parameter(f"for_range needs 0 <= begint <= endt, and got {first} and {end}")
        empty = isinstance(begin, int) and isinstance(end, int) and begin == end
        if threads > 1:
            threads = max([threads, *(loop.threads for loop in self._loops)])
        with self._scope(empty), self._looping(Loop(threads=threads)) as loop:
            counter = program.snapshot(cast(first, dtype), "the loop variable")
            top, site = program.here, program.site
            more = counter < (end if isinstance(begin, int) else end - begin)
            loop.breaks.append(program.jump(unless=more))
            yield counter if isinstance(begin, int) else counter + begin
            program.land(*loop.continues)
            program.site = site
            program.emit(Op.ADD, dtype, counter.cell, counter.cell, program.constant(1))
            program.emit(Op.JUMP, target=top)

    @contextmanager
    def _over_cores(self, blocks: Index, dtype: DType) -> Iterator[Value]:
        """Every block runs the whole kernel, and this loop's body for its own index."""
        program = self._program
        if not program.unreachable:
            program.require("block_num", blocks, 1, MAX_LAUNCH_BLOCKS)
        if isinstance(blocks, Value):
            self._blocks = None
            running = program.jump(unless=Variable("", DType.bool, COUNTING, program.lifetime))
            program.emit(Op.MOVE, target=BLOCK_COUNT, left=program.evaluate(blocks))
            program.emit(Op.STOP)
            program.land(running)
        elif self._blocks is not None and not program.unreachable:
            self._blocks = max(self._blocks, blocks)
        with self._scope(), self._looping(Loop(blocks)) as loop:
            index = Variable("the loop variable", dtype, BLOCK_INDEX, program.lifetime)
            loop.breaks.append(program.jump(unless=index < blocks))
            program.in_core_loop = True
            yield index
            program.in_core_loop = False

    @contextmanager
    def _looping(self, loop: Loop) -> Iterator[Loop]:
        self._loops.append(loop)
        yield loop
        self._program.land(*self._loops.pop().breaks)

    def _innermost_loop(self, method: str) -> Loop:
        if not self._loops or self._loops[-1].blocks is not None or self._loops[-1].threads > 1:
            raise bad_parameter(f"{method} needs a for_range with no block_num or thread_num")
        return self._loops[-1]

    def tik_break(self) -> None:
        self._innermost_loop("tik_break").breaks.append(self._program.jump())

    def tik_continue(self) -> None:
        self._innermost_loop("tik_continue").continues.append(self._program.jump())

    def tik_return(self) -> None:
        self._program.emit(Op.STOP)

    def if_scope(self, cond: Any) -> AbstractContextManager[None]:
        return self._branch(cond, [], settled=False)

    def elif_scope(self, cond: Any) -> AbstractContextManager[None]:
        earlier = self._branches
        if not earlier or earlier.lifetime is not self._program.lifetime:
            raise bad_parameter("elif_scope and else_scope must follow an if_scope or elif_scope")
        return self._branch(cond, earlier.exits, earlier.settled)

    def else_scope(self) -> AbstractContextManager[None]:
        if self._branches and self._branches.end != self._program.here:
            self._branches = None
        return self.elif_scope(True)

    @contextmanager
    def _branch(self, condition: Any, exits: list[int], settled: bool) -> Iterator[None]:
        program = self._program
        program.locate()
        if isinstance(condition, Tensor):
            condition = condition.element()
        if isinstance(condition, Value) and not program.unreachable:
            skips, sure, never = [program.jump(unless=truth(condition))], False, False
        else:
            sure = not program.unreachable and bool(condition)
            skips, never = [] if sure else [program.jump()], not sure
        with self._scope(settled or never):
            yield
        exits = [*exits, program.jump()]
        program.land(*skips, *exits)
        self._branches = _Branches(exits, settled or sure, program.lifetime, program.here)

    @contextmanager
    def new_stmt_scope(self, disable_sync: bool = False) -> Iterator[None]:
        disables = disable_sync and self._synchronised
        if disables:
            self._set_synchronised(False)
        with self._scope():
            yield
        if disables:
            self._set_synchronised(True)

    def _set_synchronised(self, synchronised: bool) -> None:
        self._synchronised = synchronised
        self._program.locate()
        if not synchronised:  # the region as a whole still follows the code before it
            self._program.issue("PipeBarrier", pipe=Pipe.ALL)
        self._program.issue("SetAutoSync", value=AutoSync.ALL if synchronised else AutoSync.OFF)
