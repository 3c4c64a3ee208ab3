"""A search for a failing input that nothing but its seed decides, and the shrinking of it.

An input is known by the picks that built it, each as its distance from the lowest pick possible.
Fewer and lower picks give a simpler input, and any list of picks gives a valid one.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat

from xsrm_ref.conformance.checks.results import Failure
from xsrm_ref.conformance.operations.shared.base import Case
from xsrm_ref.conformance.operations.shared.builder import Pick, seeded

Build = Callable[[Pick], Sequence[Case]]
Test = Callable[[Case], object]

SHRINK_CALLS = 400


def search(build: Build, test: Test, *, examples: int, seed: str, shrink: bool) -> None:
    """Raises the simplest `Failure` that `test` is found to raise on what `build` makes."""
    uniform = seeded(seed)

    def pick(low: int, high: int) -> int:
        """Mistakes gather at the ends of a range."""
        return (low, high, *[uniform(low, high)] * 8)[uniform(0, 9)]

    for _ in range(examples):
        picks, cases = _recorded(build, pick)
        if failure := _first_failure(cases, test):
            raise _Shrinker(build, test, picks, failure).simplest() if shrink else failure


def _recorded(build: Build, source: Pick) -> tuple[list[int], Sequence[Case]]:
    picks: list[int] = []

    def pick(low: int, high: int) -> int:
        picks.append(source(low, high) - low)
        return low + picks[-1]

    return picks, build(pick)


def _first_failure(cases: Sequence[Case], test: Test) -> Failure | None:
    try:
        for case in cases:
            test(case)
    except Failure as failure:
        return failure
    return None


class _Shrinker:
    def __init__(self, build: Build, test: Test, picks: list[int], failure: Failure) -> None:
        self._build, self._test = build, test
        self._picks, self._failure = picks, failure
        self._fails: dict[str, bool] = {}

    def simplest(self) -> Failure:
        before = None
        while self._picks != before:
            before = self._picks
            for picks in self._simpler():
                # After a lost process, each further try could cost a restart or a timeout.
                if len(self._fails) >= SHRINK_CALLS or self._failure.lost:
                    return self._failure
                self._try(picks)
        return self._failure

    def _simpler(self) -> Iterator[list[int]]:
        """Each is made from the best picks at that moment."""
        place = 0
        while place < len(self._picks):
            fall = self._picks[place]
            while fall and place < len(picks := self._picks):
                lowered = [*picks[:place], max(0, picks[place] - fall)]
                yield [*lowered, *picks[place + 1 :]]
                if self._picks is picks or not lowered[-1]:
                    fall //= 2
            for width in (1, 2, 4):
                yield [*self._picks[:place], *self._picks[place + width :]]
            place += 1

    def _try(self, given: list[int]) -> None:
        replayed = chain(given, repeat(0))
        picks, cases = _recorded(self._build, lambda low, high: min(low + next(replayed), high))
        if (len(picks), picks) >= (len(self._picks), self._picks):
            return
        if (key := repr([case.args for case in cases])) not in self._fails:
            failure = _first_failure(cases, self._test)
            self._fails[key], self._failure = bool(failure), failure or self._failure
        if self._fails[key]:
            self._picks = picks
