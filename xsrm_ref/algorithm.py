"""§5: Algorithm XSRM."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from xsrm_ref import checks, nm, srm
from xsrm_ref.checks import Number, Priors, Vector
from xsrm_ref.loss import Sample, SampleLike, class_name
from xsrm_ref.nm import Rule
from xsrm_ref.results import Selection
from xsrm_ref.structures.base import Search, Structure
from xsrm_ref.supply import Source, Supply


@dataclass(frozen=True)
class Step(Selection):
    """The output at time n: step (3) on the sample of size m(n), and the class queried next."""

    n: int
    query: int
    _drawn: Sequence[Sequence[Any]] = field(repr=False, compare=False)

    @property
    def query_label(self) -> Hashable:
        """The user's label for the class queried next."""
        return self.classes[self.query]

    @property
    def sample(self) -> Sample:
        """The sample at time n."""
        return Sample([own[:m_i] for own, m_i in zip(self._drawn, self.m)], self.classes)


@dataclass(repr=False, eq=False)
class Run(Iterator[Step]):
    """A run of XSRM. It draws only when asked for a step, and after an error it can go on."""

    _supply: Supply
    _structure: Structure
    _classes: tuple[Hashable, ...]
    _priors: tuple[Fraction, ...]
    _const: Fraction
    _step: int
    _rule: Rule
    _n: int
    _m: Vector
    _search: Search | None = None

    def __next__(self) -> Step:
        """One pass of the paper's loop. Its initialisation is the pass at n = 0."""
        # While (still more available examples) Do:
        if not self._more_examples():
            raise StopIteration
        # 1. Determine the empirical minimisers, and ĉ* with its k̂ by (3).
        chosen = self._standard_minimisation()
        # 2. Output ĉ*, here together with the class that Procedure NM will query.
        j_max = nm.j_max(self._m, chosen.k, self._priors, self._step, self._rule)[0]
        output = Step(**vars(chosen), n=self._n, query=j_max, _drawn=self._supply.points)
        # 3. m(n+1) := NM(n), by (4). Its examples are obtained when the next step is asked for.
        self._m = nm.advance(self._m, j_max, self._step)
        # 4. n := n + 1.
        self._n += 1
        return output

    @property
    def sample(self) -> Sample:
        """The examples of every query that has been filled."""
        return Sample(self._supply.points, self._classes)

    @property
    def pending(self) -> tuple[Any, ...]:
        """The examples drawn for a query that the source has not filled."""
        return tuple(self._supply.pending)

    def _more_examples(self) -> bool:
        enough = self._supply.obtain(self._m)
        if not enough and self._n == 0:
            i = next(i for i, own in enumerate(self._supply.points) if len(own) < self._m[i])
            name = class_name(i, self._classes)
            raise ValueError(
                f"source ran out of {name} before the initial sample had {self._m[i]} points"
            )
        return enough

    def _standard_minimisation(self) -> Selection:
        # The search carries its work from step to step. One that is interrupted is dropped.
        search = self._search or self._structure.search(self._priors, self._const)
        self._search = None
        candidates = search(self._supply.points)
        self._search = search
        return srm.selection(candidates, self._m, self._priors, self._const, self._classes)


def xsrm(
    source: Source,
    structure: Structure,
    priors: Priors,
    *,
    initial: int = 3,
    step: int = 1,
    const: Number = 1,
    rule: Rule = "paper",
    resume: SampleLike | None = None,
) -> Run:
    """Algorithm XSRM (§5) as a lazy iterator of steps n = 0, 1, …

    Each class starts with `initial` examples. The run ends after the step whose query the source
    cannot fill in full. With `resume`, it goes on from that sample as an unbroken run would.

    >>> from xsrm_ref import Pools, Thresholds
    >>> pools = Pools([[1, 2, 3, 4, 5], [6, 7, 8, 9]])
    >>> [(s.m, s.k, s.query) for s in xsrm(pools, Thresholds(), (0.5, 0.5))]
    [((3, 3), (2, 1), 0), ((4, 3), (2, 1), 0), ((5, 3), (2, 1), 1), ((5, 4), (2, 1), 0)]
    """
    priors = list(priors) if isinstance(priors, Iterator) else priors
    held = Sample(resume) if resume is not None else _nothing_yet(source, priors)
    held = srm.checked(structure, held, least=0)
    named = getattr(source, "classes", held.classes)
    named = named if isinstance(named, tuple) else tuple(named)
    classes = named if held.classes == tuple(range(len(named))) else held.classes
    if named not in (classes, tuple(range(len(classes)))):
        raise ValueError(f"resume has the classes {classes}, but source has {named}")
    p, const = checks.priors(priors, classes), checks.constant(const)
    initial, step = checks.whole(initial, "initial", least=2), checks.whole(step, "step")
    m = tuple(max(initial, m_i) for m_i in held.m)
    n = (sum(m) - initial * len(m)) // step
    supply = Supply(source, structure, held)
    return Run(supply, structure, classes, p, const, step, nm.check_rule(rule), n, m)


def next_query(
    structure: Structure,
    sample: SampleLike,
    priors: Priors,
    *,
    step: int = 1,
    const: Number = 1,
    rule: Rule = "paper",
) -> Hashable:
    """The label of the class that XSRM queries next, given the sample so far.

    >>> from xsrm_ref import Thresholds
    >>> next_query(Thresholds(), {"cold": [1, 2, 3], "hot": [7, 8, 9]}, (0.5, 0.5))
    'cold'
    """
    chosen = srm.select(structure, sample, priors, const=const)
    return chosen.classes[nm.nm_choices(chosen.m, chosen.k, chosen.priors, step=step, rule=rule)[0]]


def _nothing_yet(source: Source, priors: Priors) -> Sample:
    """An empty sample with the classes that the source names, or else those of the priors."""
    if hasattr(source, "classes"):
        return Sample([()] * len(source.classes))
    if hasattr(priors, "keys"):
        return Sample(dict.fromkeys(priors.keys(), ()))
    return Sample([()] * len(checks.items(priors, "priors")))
