"""The members of a list, an iterator, or a column or table of NumPy, pandas, polars or Arrow.

No library is imported: each is known by its methods.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from typing import Any, NamedTuple

from xsrm_ref import limits
from xsrm_ref.inputs.rows import row_type
from xsrm_ref.inputs.text import brief

_NARROW_FLOAT = re.compile(r"(?i)float(16|32)|^(half)?float(\[|$)")
_TALLIES = ("count", "counts", "len", "proportion")  # What `value_counts` and its kin are named.


class Keyed(NamedTuple):
    """The entries of a mapping, a Series or a `value_counts()`, in the order given."""

    keys: Sequence[Any]
    values: list[Any]
    is_tally: bool
    """It is a `Counter` or a `value_counts()`, with or without `normalize`."""


def unpack(values: Any, name: str, limit: str = "POINTS") -> Sequence[Any]:
    """The members as Python values, unchecked. The rows of a wider table become tuples."""
    if type(values) is list or type(values) is tuple:
        return values
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is a sparse matrix: pass its toarray()")
    if "GroupBy" in type(values).__name__:
        raise TypeError(f"{name} is a grouping: use Sample.from_labelled(points, labels)")
    most = getattr(limits, limit)
    shape = getattr(values, "shape", None)
    if (shape and shape[0] > most) or (isinstance(values, range) and values[most:]):
        raise too_many(name, limit)
    if (columns := columns_of(values, name)) is not None:
        own = [unpack(each, name, limit) for each in columns]
        if len(own) == 1:
            return own[0]
        heading = _heading(values)
        named = all(isinstance(each, str) for each in heading)
        return list(map(row_type(heading), zip(*own)) if named else zip(*own))
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable) or shape == ():
        raise TypeError(f"{name} must be a sequence, not {brief(values)}")
    members = _as_list(values, most + 1)
    if len(members) > most:
        raise too_many(name, limit)
    if shape and len(shape) > 1:
        return [row[0] for row in members] if shape[1:] == (1,) else _tuples(members, len(shape))
    return members


def items(values: Any, name: str, limit: str = "ENUMERATION") -> list[Any]:
    """The members of an ordered collection. A float keeps its precision, which `rational` reads."""
    if type(values) is tuple or type(values) is list:
        return list(values)
    if isinstance(values, Set):
        raise TypeError(f"{name} must be a sequence, not {brief(values)}")
    columns = columns_of(values, name) or ()
    values = columns[0] if len(columns) == 1 else values
    members = unpack(values, name, limit)
    if _NARROW_FLOAT.search(str(getattr(values, "dtype", getattr(values, "type", "")))):
        import numpy

        array = numpy.asanyarray(values)
        return list(array[:, 0] if array.shape[1:] == (1,) else array)
    return list(members)


def keyed(argument: Any, name: str, limit: str = "POINTS") -> Keyed | None:
    """The entries of whatever has keys or an index. None for a plain sequence."""
    if type(argument) is tuple or type(argument) is list:
        return None
    if isinstance(argument, Mapping):
        return Keyed(list(argument), list(argument.values()), isinstance(argument, Counter))
    if str(getattr(argument, "type", "")).startswith("struct<values:"):  # Arrow's value_counts.
        return _tally(argument.field(0), argument.field(1), name, limit)
    if (columns := columns_of(argument, name)) is not None:
        if len(columns) == 2 and _heading(argument)[1] in _TALLIES:
            return _tally(columns[0], columns[1], name, limit)
        if len(columns) != 1:
            raise TypeError(f"{name} is a table of {len(columns)} columns: pass one of them")
        argument = columns[0]
    if not callable(getattr(argument, "keys", None)):
        return None
    index = argument.keys()
    if not hasattr(index, "nlevels"):
        return Keyed(list(index), [argument[key] for key in index], False)
    index = index.get_level_values(0) if index.nlevels == 1 else index
    return Keyed(index, items(argument, name, limit), argument.name in _TALLIES)


def category_order(values: Any) -> Sequence[Any]:
    """The categories of an ordered categorical column, first to last. Other columns have none."""
    columns = columns_of(values, "labels") or ()
    values = columns[0] if len(columns) == 1 else values
    dtype = getattr(values, "dtype", None)
    if hasattr(dtype, "pyarrow_dtype"):  # pandas holds an Arrow column.
        values = getattr(values, "array", values).__arrow_array__()
    if getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum":
        return unpack(getattr(dtype, "categories", ()), "categories")
    if getattr(getattr(values, "type", None), "ordered", False):
        whole = values.combine_chunks() if hasattr(values, "chunks") else values
        return unpack(whole.dictionary, "categories")
    return ()


def holds_times(values: Any) -> bool:
    """Whether these are dates or durations, which NumPy would turn into bare integers."""
    return getattr(getattr(values, "dtype", None), "kind", None) in ("m", "M")


def too_many(name: str, limit: str) -> limits.LimitError:
    """The error for a collection that is longer than the limit, or endless."""
    if limit == "POINTS":
        return limits.refusal(limit, f"{name} has too many points", "use a subsample")
    return limits.refusal(limit, f"{name} has too many entries", "pass a shorter, finite sequence")


def columns_of(table: Any, name: str) -> Sequence[Any] | None:
    """The columns of a table, each with its own type. None for anything else."""
    if not hasattr(type(table), "columns"):
        return None
    if hasattr(table, "itertuples"):
        return [column for _, column in table.items()]
    if hasattr(table, "get_columns"):
        return list(table.get_columns())
    if hasattr(table, "column_names"):
        return list(table.columns)
    raise TypeError(f"{name} is a table of a kind that is not read: pass a list of its rows")


def _heading(table: Any) -> tuple[Any, ...]:
    is_arrow = hasattr(type(table), "column_names")
    return tuple(table.column_names if is_arrow else table.columns)


def _as_list(values: Any, most: int) -> list[Any]:
    if getattr(getattr(values, "dtype", None), "time_unit", None) == "ns":
        values = values.to_numpy()  # polars' own list keeps only the microseconds.
    if not holds_times(values):
        for method in ("to_pylist", "to_list", "tolist"):
            if hasattr(values, method):
                return list(getattr(values, method)())
    return list(islice(values, most))


def _tuples(rows: Iterable[Any], dimensions: int) -> list[Any]:
    if dimensions == 2:
        return list(map(tuple, rows))
    return [tuple(_tuples(row, dimensions - 1)) for row in rows]


def _tally(labels: Any, counts: Any, name: str, limit: str) -> Keyed:
    return Keyed(labels, items(counts, name, limit), True)
