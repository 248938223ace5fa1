"""How much one target may cost.

Effort is counted in cases and elements, so that a seed gives the same run on any machine. The
clock only cuts short a kernel that is very slow, or ends a run that has a --budget.
"""

from dataclasses import dataclass, field
from math import inf
from time import perf_counter
from typing import NamedTuple

from harness.options import Options

MIN_TIMEOUT = 10.0
PINNED_TIMEOUT = 60.0
PINNED_CASES = 3  # one for each amplitude
SHORT_TIMEOUT = 1.0  # once the kernel is known to hang
TIMEOUT_MARGIN = 50
ATTEMPTS_PER_CASE = 20


class Effort(NamedTuple):
    cases: int
    elements: int  # the sum, over the cases, of the largest tensor
    seconds: float


class Profile(NamedTuple):
    max_elements: int  # in one input
    total: Effort  # shared out among the targets
    least: Effort  # for each target
    most: Effort


MI = 1 << 20
PROFILES = {
    "quick": Profile(
        4 * MI, Effort(600, 24 * MI, 20), Effort(40, 2 * MI, 5), Effort(300, 24 * MI, 15)
    ),
    "nightly": Profile(
        16 * MI,
        Effort(20_000, 2048 * MI, 120),
        Effort(500, 64 * MI, 10),
        Effort(10_000, 2048 * MI, 120),
    ),
}


@dataclass
class Budget:
    cases: float
    elements: float
    seconds: float
    max_elements: int
    timeout: float | None  # as the user gave it
    exact: bool  # --cases
    timed: bool  # --budget
    repeats: int  # of a shape, when there is no other
    attempts: int = 0
    spent: float = 0
    too_slow: int = 0  # the smallest case left out for lack of time, in elements
    _times: list[tuple[int, float]] = field(default_factory=list)  # work and seconds, the best
    _overhead: float = inf
    _most_work: float = inf
    _started: float = 0

    @classmethod
    def of(cls, options: Options, index: int, targets: int, pinned: bool) -> Budget:
        """The share of the target at `index`."""
        profile = PROFILES[options.profile]
        cases, elements, seconds = (
            min(max(total / targets, least), most)
            for total, least, most in zip(profile.total, profile.least, profile.most, strict=True)
        )
        repeats = PINNED_CASES * (11 if options.profile == "nightly" else 1)
        if pinned:
            cases = repeats
        if options.cases is not None:
            share = options.cases // targets + (index < options.cases % targets)
            cases, elements, seconds = share, elements * max(share / cases, 1), inf
        if options.budget is not None:
            seconds = options.budget * min(options.jobs, targets) / targets
            if options.cases is None:
                cases = elements = inf
        return cls(
            cases,
            elements,
            seconds,
            profile.max_elements,
            options.timeout,
            exact=options.cases is not None,
            timed=options.budget is not None,
            repeats=repeats,
        )

    def is_spent(self, cases: int) -> bool:
        if self.timed and self.attempts:  # choosing cases takes time too
            self.spent = perf_counter() - self._started
        hopeless = self.attempts > ATTEMPTS_PER_CASE * (cases + 10)
        return cases >= self.cases or self.spent >= self.seconds or hopeless

    def affords(self, elements: int, work: int, essential: bool = False) -> bool:
        """Whether a case of our own choosing fits in what is left."""
        if elements > (8 * self.max_elements if essential else max(self.elements, 1 << 14)):
            return False
        patience = min((self.seconds - self.spent) / 2, self.patience())
        if work > self._most_work or self.predict(work) > patience:
            self.too_slow = min(self.too_slow or elements, elements)
            return False
        return True

    def leave_out(self, elements: int, work: int) -> None:
        """A case ran out of time though it did not hang, so stay well below it."""
        self.too_slow = min(self.too_slow or elements, elements)
        self._most_work = min(self._most_work, work // 8)

    def left_out_slow(self, largest_run: int) -> bool:
        return self.too_slow > largest_run or self._most_work < inf

    def patience(self) -> float:
        """For one case. One that reaches the timeout tells nothing."""
        return (self.timeout or 2 * MIN_TIMEOUT) / 4

    def predict(self, work: int) -> float:
        """Seconds, from the fastest of the largest cases so far."""
        if not self._times:
            return 0
        rate = min((seconds - self._overhead) / done for done, seconds in self._times)
        return min(self._overhead, 0.1) + rate * work

    def timeout_for(self, work: int, chosen: bool, hangs: bool) -> float:
        """`chosen` is whether we chose the case's size, and so know that it can be quick."""
        expected = TIMEOUT_MARGIN * self.predict(work)
        full = self.timeout or max(
            MIN_TIMEOUT if chosen else PINNED_TIMEOUT + work * 2e-6, expected
        )
        return min(full, max(SHORT_TIMEOUT + work * 1e-6, expected)) if hangs else full

    def charge(self, work: int, seconds: float, finished: bool) -> None:
        if not self.attempts:
            self._started = perf_counter() - seconds
        self.attempts += 1
        if not finished:
            self.spent += seconds
            return
        # Whatever a case takes far beyond its prediction is a first use being compiled.
        self.spent += min(seconds, 4 * self.predict(work) + 0.05)
        self._overhead = min(self._overhead, seconds)
        self._times.append((max(work, 1), seconds))
        largest = max(done for done, _ in self._times)
        self._times = [entry for entry in self._times if entry[0] * 16 >= largest][-8:]
