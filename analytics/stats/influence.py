"""An interval for a ratio of sums, from how much each independent unit moves it."""

import math

from scipy.special import stdtrit


def influence_interval(
    estimate: float, squares: float, denominator: float, units: int
) -> tuple[float, float] | None:
    """95%, by Student's t. `squares` sums each unit's squared contribution to the numerator's error.

    For the mean of 1, 2 and 3 it is the usual t interval:

    >>> [round(bound, 3) for bound in influence_interval(2.0, squares=2.0, denominator=3, units=3)]
    [-0.484, 4.484]
    """
    if units < 2 or not math.isfinite(squares + denominator):
        return None
    reach = float(stdtrit(units - 1, 0.975)) * math.sqrt(squares * units / (units - 1)) / denominator
    return estimate - reach, estimate + reach
