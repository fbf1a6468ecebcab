"""The signal catalogue as one would write it in a notebook: the baseline for `catalogue`."""

import sys

import pandas as pd


def main(path: str) -> None:
    episodes = pd.read_json(path, lines=True)
    parts = pd.DataFrame(episodes["reward_breakdown"].tolist())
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
    main(sys.argv[1])
