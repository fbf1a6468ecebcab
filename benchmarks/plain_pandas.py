"""The signal catalogue as one would write it in a notebook: the baseline for `catalogue`."""

import sys
from collections.abc import Callable
from typing import Any

import pandas as pd

FLATTEN: dict[str, Callable[[Any], pd.DataFrame]] = {
    "json_normalize": pd.json_normalize,  # the function that pandas offers for nested objects
    "constructor": pd.DataFrame,  # quicker, where the objects are flat
}


def main(path: str, flatten: str) -> None:
    episodes = pd.read_json(path, lines=True)
    parts = FLATTEN[flatten](episodes["reward_breakdown"].tolist())
    catalogue = {
        "last": parts.iloc[-1],
        "mean": parts.mean(),
        "mean_per_episode": parts.sum() / len(parts),
        "present": parts.count(),
        "up": (parts > 0).sum(),
        "down": (parts < 0).sum(),
    }
    print(pd.DataFrame(catalogue).to_json(orient="index"))


if __name__ == "__main__":
    main(*sys.argv[1:])
