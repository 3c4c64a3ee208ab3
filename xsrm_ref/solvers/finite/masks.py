"""Sums over many subsets of a domain at once. A subset is a bit mask."""

from collections.abc import Collection, Sequence
from functools import cached_property
from operator import add

_DIGITS = bytes.maketrans(b"01", b"\0\1")


def mask_of(places: Collection[int]) -> int:
    """The subset of these points. A shift for each would be quadratic in the domain."""
    eights = bytearray(max(places, default=0) // 8 + 1)
    for j in places:
        eights[j >> 3] |= 1 << (j & 7)
    return int.from_bytes(eights, "little")


def bits(mask: int, size: int) -> bytes:
    """1 or 0 for each of the points 0 … size-1, as the subset has it or not."""
    return f"{mask:0{size}b}".encode().translate(_DIGITS)[::-1]


class Subsets:
    """Some subsets of the points 0 … size-1."""

    def __init__(self, masks: Sequence[int], size: int) -> None:
        self.masks, self.size = masks, size
        width = (size + 7) // 8
        rows = b"".join([mask.to_bytes(width, "little") for mask in masks])
        self._columns = [rows[byte::width] for byte in range(width)]

    @cached_property
    def places(self) -> dict[int, int]:
        """The place of each subset."""
        return {mask: j for j, mask in enumerate(self.masks)}

    @cached_property
    def by_first_point(self) -> dict[int, list[int]]:
        """The places of the subsets that share a lowest bit. That of the empty set is 0."""
        places: dict[int, list[int]] = {}
        for j, mask in enumerate(self.masks):
            places.setdefault(mask & -mask, []).append(j)
        return places

    def sums(self, values: Sequence[int]) -> list[int]:
        """For each subset, the sum of its points' values. It takes eight points at a time."""
        sums = [0] * len(self.masks)
        for byte, column in enumerate(self._columns):
            if any(eight := values[8 * byte : 8 * byte + 8]):
                table = [0]
                for value in eight:
                    table += [total + value for total in table]
                sums = list(map(add, sums, map(table.__getitem__, column)))
        return sums

    @property
    def work(self) -> int:
        """The additions that `sums` takes."""
        return len(self._columns) * (len(self.masks) + 256)
