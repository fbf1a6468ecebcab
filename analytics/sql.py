"""The only ways in which text from a log or a user enters SQL."""

import math
import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path


def literal(value: str | float | None) -> str:
    """
    >>> literal("it's"), literal(3), literal(0.5), literal(None)
    ("'it''s'", '3', '5.00000000000000000e-01', 'NULL')
    """
    if value is None:
        return "NULL"
    if isinstance(value, str):
        storable = value.replace("\0", "").encode(errors="replace").decode()
        return "'" + storable.replace("'", "''") + "'"
    if isinstance(value, Integral):
        return str(int(value))
    # With an exponent, DuckDB reads a DOUBLE; without one, a DECIMAL that can overflow.
    return f"{value:.17e}" if math.isfinite(value) else f"'{value}'::DOUBLE"


def literals(values: Iterable[str | float | None]) -> str:
    return ", ".join(map(literal, values))


def balanced(terms: Sequence[str], operator: str) -> str:
    """Joins terms in pairs, since DuckDB limits how deep an expression may be.

    >>> balanced(["a", "b", "c"], "+")
    '((a) + (b)) + (c)'
    """
    if len(terms) == 1:
        return terms[0]
    half = (len(terms) + 1) // 2
    return f"({balanced(terms[:half], operator)}) {operator} ({balanced(terms[half:], operator)})"


def named_values(
    names: Iterable[str], values: Iterable[str], name: str = "name", value: str = "value"
) -> str:
    """Two columns that turn each row into one row for each name, with the value of its expression."""
    return f"unnest([{literals(names)}]::VARCHAR[]) AS {name}, unnest([{', '.join(values)}]) AS {value}"


def read_files(function: str, paths: Iterable[Path], options: str) -> str:
    """A call such as `read_parquet`, on exactly these files: DuckDB takes a path as a pattern."""
    patterns = (re.sub(r"[*?\[]", r"[\g<0>]", str(path)) for path in paths)
    return f"{function}([{literals(patterns)}], hive_partitioning=false, {options})"
