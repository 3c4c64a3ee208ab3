"""What lies behind a wrong answer: a known mistake, rounding, or a constant factor."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import islice

from xsrm_ref.conformance.checks import frozen
from xsrm_ref.conformance.checks.results import Failure
from xsrm_ref.conformance.operations.shared.base import Case, Operation
from xsrm_ref.conformance.operations.shared.mistakes import Mistake, const_times
from xsrm_ref.conformance.operations.shared.terms import TOLERANCE, Terms
from xsrm_ref.conformance.requests import make_case
from xsrm_ref.conformance.transport.data import Json, Unsupported

Ask = Callable[[Case], Json]
Answers = list[tuple[Case, Json]]

UNEXPLAINED = 1 / 4
WIDER = ("1e-9", "1e-5", "1e-3")
"""The tolerances that are offered: for ten printed digits, for single precision, and for less."""

ROUNDING = (
    "rounding, as from single precision, numbers printed short, or a loose test for ties. "
    "Keep all the digits of a double, or pass --tolerance {}"
)
FACTOR = (
    "the penalty is off by the constant factor {:.6g}, as under another convention for const, "
    "k or the logarithm. Divide const by that where the call comes in"
)
_GAPS = (16, 24, 34)  # Bits.
_FARTHEST = 64  # The greatest factor that is looked for.


class Evidence:
    """A subject's answers to small inputs of one operation. One alone can match by chance."""

    def __init__(self, op: Operation, terms: Terms, ask: Ask) -> None:
        self._op, self._terms, self._ask = op, terms, ask
        cases = [case for hunt in frozen.named(op, terms) for case in hunt.cases]
        if op.is_custom(terms):
            cases += frozen.assorted(op, terms, 40).cases
        self._seen = self._answers(cases)
        self._wrong = _wrong(self._seen)
        self._shares: dict[Mistake, float] = {}

    def diagnose(self, case: Case, answer: Json) -> str:
        case = self._forgiving(case)
        if case.accepts(answer):
            return ""  # Only --exact or a kept tie objects.
        shares = {
            each: self._share(each) for each in self._op.mistakes if each.explains(case, answer)
        }
        likely = [mistake for mistake, share in shares.items() if share]
        for mistake in likely:
            if shares[mistake] == 1 and all(mistake.explains(*probe) for probe in self._probes):
                return mistake.description
        for tolerance in self._tolerances:
            if _is_excused(case, answer, tolerance):
                return ROUNDING.format(tolerance)
        if self._factor and _is_scaled(case, answer, self._factor):
            return FACTOR.format(self._factor)
        best = max(likely, key=shares.__getitem__, default=None)
        return f"perhaps {best.description} (most answers match it, but not all)" if best else ""

    def _forgiving(self, case: Case) -> Case:
        return case.on_terms(tolerance=self._terms.tolerance or TOLERANCE)

    def _answers(self, cases: Iterable[Case]) -> Answers:
        seen = []
        for case in cases:
            with suppress(Unsupported, Failure):
                seen.append((self._forgiving(case), self._ask(case)))
        return seen

    def _share(self, mistake: Mistake) -> float:
        """That of the answers which it explains, if that is most, and more than are right."""
        if mistake not in self._shares:
            allowed = min(len(self._wrong) - 1, int(UNEXPLAINED * len(self._seen)))
            misses = (pair for pair in self._seen if not mistake.explains(*pair))
            missed = len(list(islice(misses, allowed + 1)))
            self._shares[mistake] = 1 - missed / len(self._seen) if missed <= allowed else 0
        return self._shares[mistake]

    @cached_property
    def _errors(self) -> Answers:
        """The wrong answers to the named vectors and to near ties."""
        return [*self._wrong, *_wrong(self._answers(self._near_ties(_GAPS)))]

    @cached_property
    def _tolerances(self) -> list[str]:
        """Those that excuse every small error, and some of them not just by leaving it out."""
        return [
            tolerance
            for tolerance in WIDER
            if all(_is_excused(*error, tolerance) for error in self._errors)
            and any(_wider(case, tolerance).accepts(answer) for case, answer in self._errors)
        ]

    @cached_property
    def _factor(self) -> float | None:
        """What the subject's penalty is to the true one, if all its answers agree on that."""
        factor = None
        if self._op.name == "epsilon" and self._wrong:
            case, answer = self._wrong[0]
            factor = (
                float(answer) / case.solve() if 0 < answer < math.inf and case.solve() else None
            )
        elif self._errors and self._turn and (true := self._turning_point(Case.solve)):
            factor = true / self._turn
        if not factor or math.isclose(factor, 1, rel_tol=1e-3):
            return None
        return factor if all(_is_scaled(*pair, factor) for pair in self._seen) else None

    @cached_property
    def _tie(self) -> Case | None:
        """An input whose answer turns at about its own const."""
        return next(self._near_ties(_GAPS[-1:]), None) if "const" in self._op.arguments else None

    @cached_property
    def _turn(self) -> float | None:
        with suppress(Unsupported, Failure):
            return self._turning_point(self._ask)
        return None

    @cached_property
    def _probes(self) -> Answers:
        """The answers just either side of the subject's own turn tell like mistakes apart."""
        turns = [self._turn * 0.999, self._turn * 1.001] if self._turn else []
        return self._answers(map(self._tie_at, turns))

    def _tie_at(self, factor: float) -> Case:
        assert self._tie
        const = const_times(self._tie, factor)
        return self._tie.changed(const=str(const) if self._terms.exact else float(const))

    def _turning_point(self, ask: Ask) -> float | None:
        """The multiple of const at which the chosen k first changes, by bisection."""

        def chosen(factor: float) -> Json:
            answer = ask(self._tie_at(factor))
            first = answer[0] if self._op.name == "xsrm" and answer else answer
            return list(first["k"] if isinstance(first, dict) else first)

        low, high = 1 / _FARTHEST, float(_FARTHEST)
        if not self._tie or (at_first := chosen(low)) == chosen(high):
            return None
        for _ in range(30):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if chosen(middle) == at_first else (low, middle)
        return low

    def _near_ties(self, gaps: Iterable[int]) -> Iterator[Case]:
        """Small inputs in which the best answer leads by 2^-gap."""
        op, terms = self._op, self._terms
        for climb in op.climbs_on(terms):
            for gap in gaps if climb.name == "gap" else ():
                for rung in climb.rungs(gap, op.structures(terms), terms, op.name):
                    made = (make_case(op, op.named(args), terms) for args in climb.build(rung))
                    yield from filter(None, made)


def _wrong(answers: Answers) -> Answers:
    return [(case, answer) for case, answer in answers if not case.accepts(answer)]


def _wider(case: Case, tolerance: str) -> Case:
    return case.on_terms(tolerance=Fraction(tolerance))


def _is_excused(case: Case, answer: Json, tolerance: str) -> bool:
    """Whether this tolerance would pass the answer, or would not send the input at all."""
    wider = _wider(case, tolerance)
    return wider.accepts(answer) or make_case(wider.op, wider.args, wider.terms) is None


def _is_scaled(case: Case, answer: Json, factor: float) -> bool:
    return _wider(case.changed(const=const_times(case, factor)), "1e-6").accepts(answer)
