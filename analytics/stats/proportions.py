"""A share of trials, with its uncertainty."""

import math

Z_95 = 1.959963984540054


def wilson_interval(successes: float, trials: float) -> tuple[float, float] | None:
    """The 95% Wilson score interval, or None with no trials.

    >>> [round(bound, 3) for bound in wilson_interval(8, 10)]
    [0.49, 0.943]
    """
    if not 0 <= successes <= trials:
        raise ValueError(f"successes must be from 0 to {trials}, but is {successes}")
    if trials == 0:
        return None
    centre = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    half = Z_95 * math.sqrt(successes * (trials - successes) / trials + Z_95**2 / 4) / (trials + Z_95**2)
    return 0.0 if successes == 0 else centre - half, 1.0 if successes == trials else centre + half
