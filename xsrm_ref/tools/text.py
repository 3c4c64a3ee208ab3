"""The user's text, made safe to show."""


def printable(value: object) -> str:
    r"""`str(value)` on one line, with control characters escaped.

    >>> print(printable("é\n\x1b[2J"))
    é\n\x1b[2J
    """
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))
