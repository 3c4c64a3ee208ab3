"""The states of a sweep: what each class spends, packed into one integer."""

from collections.abc import Iterator, Mapping, Sequence

from xsrm_ref.paper.loss import Vector

Row = Mapping[int, int] | Sequence[int]


class Packing:
    """Class i has the i-th field of `bits` bits, which holds up to `most`."""

    def __init__(self, classes: int, most: int) -> None:
        self.bits = most.bit_length()
        self.mask = (1 << self.bits) - 1
        self.shifts = range(0, self.bits * classes, self.bits)
        self.steps = 10 + self.bits * classes // 400  # The work for one class that differs.

    def unpack(self, state: int) -> Vector:
        return tuple([state >> shift & self.mask for shift in self.shifts])

    def differences(self, a: int, b: int) -> Iterator[tuple[int, int, int]]:
        """Each class in which two states differ, and what it spends in them."""
        different = a ^ b
        while different:
            shift = (i := (different.bit_length() - 1) // self.bits) * self.bits
            yield i, a >> shift & self.mask, b >> shift & self.mask
            different &= (1 << shift) - 1


class Sum:
    """Σ rows[i][spentᵢ // per], each found from the one before, since few classes differ."""

    def __init__(self, packing: Packing, rows: Sequence[Row], per: int = 1) -> None:
        self.rows, self._bits, self._skip = list(rows), packing.bits, per - 1
        self._mask = packing.mask >> self._skip
        self._state, self._total = 0, sum([row[0] for row in rows])
        self._terms = 0

    def __call__(self, state: int) -> int:
        last, total, rows, bits, mask = self._state, self._total, self.rows, self._bits, self._mask
        different = state ^ last
        while different:  # As `differences`, which would double the time of a sweep.
            shift = (i := (different.bit_length() - 1) // bits) * bits + self._skip
            total += rows[i][state >> shift & mask] - rows[i][last >> shift & mask]
            different &= (1 << shift) - 1
            self._terms += 1
        self._state, self._total = state, total
        return total

    def replace(self, i: int, row: Row) -> None:
        own = self._state >> self._bits * i + self._skip & self._mask
        self._total += row[own] - self.rows[i][own]
        self.rows[i] = row

    def terms(self) -> int:
        """How many have been changed since this was last asked."""
        terms, self._terms = self._terms, 0
        return terms
