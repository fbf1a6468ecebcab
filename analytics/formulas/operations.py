"""All that a formula can do, over arrays. NaN stands for a missing value, and true and false are 1 and 0."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

Operation = Callable[..., Any]

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Function:
    apply: Operation
    usage: str
    min_arguments: int = 1
    max_arguments: float = 1


def _comparison(*signs: int) -> Operation:
    """Values that differ only by rounding are equal, so that 0.1 + 0.2 == 0.3."""

    def compare(a: Any, b: Any) -> Any:
        sign = np.where(np.isclose(a, b, rtol=_ROUNDING, atol=0), 0, np.sign(a - b))
        return np.where(np.isnan(sign), np.nan, np.isin(sign, signs))

    return compare


def _not(a: Any) -> Any:
    return 1 - np.abs(np.sign(a))


def _and(a: Any, b: Any) -> Any:
    return np.where((a == 0) | (b == 0), 0.0, np.abs(np.sign(a) * np.sign(b)))


def _if(condition: Any, then: Any, otherwise: Any) -> Any:
    return np.where(np.isnan(condition), np.nan, np.where(condition != 0, then, otherwise))


def _power(a: Any, b: Any) -> Any:
    return np.where(np.isnan(a + b), np.nan, np.power(a, b))  # IEEE has NaN ** 0 == 1


COMPARISONS: dict[str, Operation] = {
    "<": _comparison(-1),
    "<=": _comparison(-1, 0),
    ">": _comparison(1),
    ">=": _comparison(0, 1),
    "==": _comparison(0),
    "!=": _comparison(-1, 1),
}
OPERATORS: dict[str, Operation] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "%": np.mod,
    "**": _power,
    "and": _and,
    "or": lambda a, b: _not(_and(_not(a), _not(b))),
    "not": _not,
    "negate": np.negative,
    **COMPARISONS,
}
FUNCTIONS = {
    "min": Function(lambda *values: reduce(np.minimum, values), "min(a, b, …)", 2, math.inf),
    "max": Function(lambda *values: reduce(np.maximum, values), "max(a, b, …)", 2, math.inf),
    "abs": Function(np.abs, "abs(x)"),
    "clip": Function(np.clip, "clip(x, low, high)", 3, 3),
    "if": Function(_if, "if(condition, then, otherwise)", 3, 3),
    "coalesce": Function(lambda a, b: np.where(np.isnan(a), b, a), "coalesce(x, if_missing)", 2, 2),
    "sqrt": Function(np.sqrt, "sqrt(x)"),
    "log": Function(np.log, "log(x)"),
    "exp": Function(np.exp, "exp(x)"),
}
