"""A user's value inside a message."""

import reprlib


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        """`repr` refuses an integer of more than 4,300 digits."""
        bits = x.bit_length()
        return super().repr_int(x, level) if bits < 2_000 else f"<an integer of {bits:,} bits>"


brief = _Brief().repr
