"""Explores an operator whose inputs follow a shape rule."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, cycle, islice
from math import prod
from typing import Any

from hypothesis import strategies as st

from harness.binding.domain import find_domain, is_elementwise
from harness.cases import Case, count_elements, largest_of
from harness.options import MAX_ADDRESSED, MAX_ELEMENTS
from harness.search.constants import source_constants
from harness.search.coverage import neighbours
from harness.search.drawing import draw
from harness.search.ledger import Fault, Ledger, OutOfTime
from harness.search.probing import Prober
from harness.search.shrinking import shrink
from harness.search.survey import Survey
from harness.shapes import Point, Template, smallest_point
from harness.strategies._sizes import points
from harness.trial import Result

BATCH = 100
SHAPES_PER_EXAMPLE = 4  # Hypothesis spends as long on starting an example as on drawing a shape
# Even the shortest run has these: the commonest test shape, ragged and even sizes, and several
# tiles on every core. They ascend, so that each one's time is known before it runs.
LADDER = (1, 37, 4099, 16384, 1 << 18, 100_003, (1 << 21) + 13)
EVEN_TOP = 1 << 21  # for an operator that the ragged top tells nothing about
LADDER_TEMPLATES = 4
SURVEYED_PER_DRAWN = 3
PROBES_PER_CASE = 8
FIRST_PROBES, DESPERATE_PROBES, MAX_PROBES = 2400, 4000, 20_000


class ShapeExplorer:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.budget = ledger, ledger.budget
        self.binding, self.options = ledger.job.binding, ledger.job.options
        self.rule = self.binding.rule
        self.templates = list(dict.fromkeys(self.rule.templates))
        row = ledger.target.row
        self.blank = Case((), tuple(map(str, row.inputs)), tuple(map(str, row.outputs)))
        self.seeds = count(self.options.seed)
        self.attributes = self._attributes()
        self.blank = replace(self.blank, attributes=next(self._attributes()))
        self.blank = replace(self.blank, ranges=find_domain(self.binding, self._small_samples()))
        declared = self.binding.declaration.ranges
        ledger.tried.ranges = {
            name: list(ends)
            for name, ends in self.blank.ranges.items()
            if declared.get(name) != ends
        }
        self.values = cycle(self._kinds_of_values())
        self.prober = Prober(ledger.job, ledger.target, self.blank)
        self.seen: set[Any] = set()
        self.promising: list[Point] = []  # beside a shape that took the kernel somewhere new

    def explore(self) -> None:
        if self.rule.pinned:
            self._repeat([smallest_point(self.templates[0])])
            return
        self._vary_shapes()
        for point in self.rule.known:
            self._try_known(point)

    def _try_known(self, point: Point) -> None:
        """The shape that the operator was written for: on addresses alone if it is too large."""
        if point.shapes in self.seen or self.ledger.tried.failed:
            return
        if not self.budget.exact and count_elements(point.shapes) > MAX_ELEMENTS:
            if largest_of(point.shapes) <= MAX_ADDRESSED:
                self.ledger.run(self._case(point), point)
        elif not self.ledger.tried.cases and largest_of(point.shapes) <= MAX_ADDRESSED:
            self.ledger.attempt(self._case(point), point)
        else:
            self.ledger.notes.append("the shape from get_inputs was left out; pin it with --shape")

    def _vary_shapes(self) -> None:
        self._climb_ladder()
        for point in self.rule.known:
            self.attempt(point, essential=True)
        if self.options.profile == "nightly":
            self._try_degenerate_shapes()
        if self.ledger.done:
            return
        survey = self._first_survey()
        if not self.ledger.tried.cases and (only := survey.accepted()):
            # Whatever it costs: the operator takes nothing cheaper.
            self.seen.add(only[0].shapes)
            self._repeat(only[:1])
            return
        chosen, tried = survey.choices(), self.ledger.tried
        for point in self._drawn():
            # The survey grows with the run, so that a short run does not pay for a long one.
            if survey.probes < min(tried.cases * PROBES_PER_CASE, MAX_PROBES) // self._probe_cost:
                survey.sweep(4 * survey.probes)
                self._extend(survey, 2 * survey.probes)
                chosen = survey.choices()
            new = (surveyed for surveyed in chosen if surveyed.shapes not in self.seen)
            for surveyed in islice(new, SURVEYED_PER_DRAWN):
                self.attempt(surveyed)
            if self.promising:
                self.attempt(self.promising.pop(0))
            self.attempt(point)
            if self.ledger.done:
                return
        # Few shapes are possible, or few are accepted.
        for point in [*chosen, *survey.accepted()]:
            self.attempt(point)
        if self.budget.exact or self.budget.timed or self.ledger.tried.cases < 3:
            self._repeat(self.ledger.quickest_origins())

    def attempt(self, point: Point, essential: bool = False) -> Result | None:
        """None when it has been tried, or costs too much. An essential one need only be quick."""
        ledger, shapes = self.ledger, point.shapes
        if ledger.done or shapes in self.seen:
            return None
        size = max(largest_of(shapes), self.prober.largest_output(point))
        work = max(_work(point), size)
        # The first refusal is run all the same, for its message and any finding that outranks it.
        if ledger.last_skip and not self.prober.probe([point])[0].accepted:
            self.seen.add(shapes)
            return ledger.skip()
        if ledger.budget.attempts and not self.budget.affords(size, work, essential):
            return None
        self.seen.add(shapes)
        if not essential:
            self.budget.elements -= size
        result = ledger.attempt(self._case(point), point, work)
        if ledger.coverage.grew() and ledger.tried.cases > len(LADDER):
            self.promising += neighbours(point)
        return result

    def _repeat(self, shapes: Sequence[Point]) -> None:
        """The same shapes, with new values each time."""
        budget, ledger, skips = self.budget, self.ledger, 0
        for turn, point in enumerate(cycle(shapes), 1):
            if ledger.done:
                return
            result = ledger.attempt(self._case(point), point)
            skips += bool(result.skipped)
            if skips >= 3 and not ledger.tried.cases:  # other values seldom change a refusal
                return
            budget.elements -= largest_of(point.shapes)
            enough = result.failed or budget.elements <= 0 or turn >= budget.repeats
            if enough and not (budget.exact or budget.timed):
                return

    def _climb_ladder(self) -> None:
        for total in LADDER:
            result = self._rung(total)
        if result and (result.skipped or result.failed):
            self._rung(EVEN_TOP)

    def _rung(self, total: int) -> Result | None:
        if total > 1 << 14 and not self.ledger.tried.cases:
            return None  # the survey will find what it takes, and more cheaply
        for template in self.templates[:LADDER_TEMPLATES]:
            result = self.attempt(spread(template, total), essential=True)
            if result is None or not result.skipped:
                break
        return result

    def _try_degenerate_shapes(self) -> None:
        """Empty tensors, and rank 0 where the rule leaves the rank open."""
        for template in self.templates[:2]:
            for name in template.names:
                self.attempt(spread(template, 64).resized(name, 0), essential=True)
        inputs = self.templates[0].inputs
        if len(set(inputs) - {None}) == 1 and self.templates[0].names == ("dim -1",):
            scalars = Template(tuple(dims and () for dims in inputs))
            self.attempt(Point(scalars, {}), essential=True)

    def _first_survey(self) -> Survey:
        constants, limit = source_constants(self.options.path), self.budget.max_elements
        survey = Survey(self.prober, self.templates, constants, limit, self._seed("survey", 0))
        survey.starts = [point for point in self.rule.known if point.template in survey.templates]
        probes = min(self.budget.cases * PROBES_PER_CASE, FIRST_PROBES)
        self._extend(survey, int(probes) // self._probe_cost)
        # A tiling function that has refused everything gets a longer look, then larger shapes.
        for survey.limit in (limit, limit, MAX_ELEMENTS, MAX_ELEMENTS):
            if not self.ledger.tried.cases and not survey.accepted():
                self._extend(survey, DESPERATE_PROBES // self._probe_cost)
        survey.limit = limit
        return survey

    def _extend(self, survey: Survey, probes: int) -> None:
        survey.run(probes)
        for point in survey.paths():
            self.attempt(point, essential=True)

    @property
    def _probe_cost(self) -> int:
        """A TIK builder takes far longer than a tiling function."""
        return 20 if self.ledger.job.open_dtypes else 1

    def _drawn(self) -> Iterator[Point]:
        """Hypothesis's shapes, until a whole batch of them gives no new case."""
        product, tried = self.ledger.target.product, self.ledger.tried
        cores = sorted({product.cores, product.vector_cores, 8})
        for batch in count():
            # Until something runs, keep down the cost of asking the reference.
            limit = self.budget.max_elements if tried.cases else 1 << 14
            strategy = st.tuples(*[points(self.rule.templates, limit, cores)] * SHAPES_PER_EXAMPLE)
            before = tried.cases
            wanted = int(min(self.budget.cases - tried.cases, BATCH)) // 2 + 16
            examples = draw(strategy, self._seed("shapes", batch), wanted // SHAPES_PER_EXAMPLE)
            drawn = list(chain.from_iterable(examples))
            if self.ledger.last_skip:
                self.prober.probe(drawn)  # in one round trip
            yield from drawn
            if tried.cases == before:
                return

    def shrink(self, fault: Fault, shows: Callable[..., bool]) -> None:
        case, known = fault.finding.case, {}
        if case is None or not isinstance(fault.origin, Point) or not fault.origin.sizes:
            return

        def fails(point: Point) -> bool:
            if (shapes := point.shapes) not in known:
                accepted = not self.ledger.last_skip or self.prober.probe([point])[0].accepted
                known[shapes] = accepted and shows(
                    replace(case, shapes=shapes), point, _work(point)
                )
            return known[shapes]

        with suppress(OutOfTime):
            shrink(fault.origin, self.templates, fails)

    def map_passes(self) -> None:
        """Runs round sizes, from which a pattern such as "multiples of 2048" can be told."""
        origin = next(iter(self.ledger.quickest_origins()), None)
        if origin is None or not origin.sizes:
            return
        start, name = smallest_point(origin.template), origin.template.names[-1]
        for size in sorted(odd << power for odd in (1, 3, 5) for power in range(15)):
            point = start.resized(name, size)
            if self.budget.predict(_work(point)) < 0.1 and largest_of(point.shapes) < 1 << 17:
                self.ledger.run(replace(self.blank, shapes=point.shapes), point, _work(point))
            if self.ledger.hangs:
                return

    def _case(self, point: Point) -> Case:
        return replace(
            self.blank,
            shapes=point.shapes,
            attributes=next(self.attributes),
            seed=next(self.seeds),
            values=next(self.values),
        )

    def _kinds_of_values(self) -> list[str]:
        if self.options.values or self.options.profile != "nightly":
            return [self.options.values or "moderate"]
        special = ["ties", "tiny"]
        # Where elements meet, or the product saturates, what overflow gives depends on the order.
        if not self.ledger.target.product.saturates and is_elementwise(
            self.binding, self._small_samples()
        ):
            special += ["extreme", "nonfinite"]
        return ["moderate"] * 7 + special  # a length that the amplitudes' cycle does not divide

    def _attributes(self) -> Iterator[Mapping[str, Any]]:
        binding = self.binding
        strategy = st.fixed_dictionaries(dict(binding.drawn))
        for batch in count():
            drawn = draw(strategy, self._seed("attributes", batch), 30) if binding.drawn else [{}]
            yield from (binding.fixed | binding.typed(values) for values in drawn)

    def _small_samples(self) -> Iterator[Case]:
        for template in self.templates[:LADDER_TEMPLATES]:
            case = replace(self.blank, shapes=spread(template, 512).shapes)
            if case.largest > 1 << 16:  # pinned, and maybe huge
                capped = (shape and tuple(min(size, 16) for size in shape) for shape in case.shapes)
                yield replace(case, shapes=tuple(capped))
            if case.largest <= 1 << 24:
                yield case

    def _seed(self, purpose: str, batch: int) -> str:
        target = self.ledger.target
        return f"{self.options.seed} {target.product} {self.blank.dtypes} {purpose} {batch}"


def _work(point: Point) -> int:
    return max(prod(point.sizes.values()), largest_of(point.shapes), 1)


def spread(template: Template, total: int) -> Point:
    """About `total` elements in the largest input, with even sizes if `total` is even."""
    point = smallest_point(template)
    for name in template.names[:-1]:
        size = 1 << (total.bit_length() - 1) // (len(template.names) + 1)
        size += total % 2 * (size > 1)
        point = point.resized(name, min(size, point.room(name, total)))
    for name in template.names[-1:]:
        point = point.resized(name, point.room(name, total) | total % 2)
    return point
