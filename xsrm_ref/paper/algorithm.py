"""§5: Algorithm XSRM."""

from collections.abc import Callable, Iterator
from typing import Any

from xsrm_ref.paper.loss import Zeta, sizes
from xsrm_ref.paper.nm import Output, Source, procedure_nm


def xsrm(
    zeta: list[list[Any]],
    standard_step: Callable[[int, Zeta], Output],
    choose: Callable[[Output], int],
    source: Source,
    step: int,
    n: int = 0,
) -> Iterator[Output]:
    """The outputs ĉ*ₙ of Algorithm XSRM (§5). The listing's initialisation is the pass at n = 0.

    `zeta` is the sample at time n, and grows in place. `standard_step` finds the empirical
    minimisers and applies equation (3). `choose` is the query rule, and `step` is Δ.
    """
    m_before, m = None, sizes(zeta)
    # While (still more available examples) Do:
    while m != m_before:
        # 1. Determine the empirical minimisers, and ĉ*ₙ according to (3).
        c_hat = standard_step(n, zeta)
        # 2. Output ĉ*ₙ.
        yield c_hat
        # 3. Call Procedure NM: m(n+1) := NM(n).
        m_before, m = m, procedure_nm(zeta, c_hat, choose, source, step)
        # 4. n := n + 1.
        n += 1
