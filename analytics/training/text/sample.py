"""As many of a run's completions as can be read in a second, from all through training."""

from dataclasses import dataclass

import numpy as np

from analytics.readers import limits
from analytics.stats.peer_gaps import Ints
from analytics.training.text.corpus import Corpus

MAX_ROLLOUTS, _MIN_ROLLOUTS = 4000, 400
_MAX_CHARACTERS, _MAX_CHARACTERS_EACH = 8_000_000, 40_000
_MAX_BYTES_OPENED = 192 * limits.MIB
_MIN_PARTS, _FROM_A_GROUP, _PROBES = 20, 4, 16


@dataclass(frozen=True)
class Sample:
    places: Ints  # in the corpus, in the order of training
    texts: list[str]


def sample_of(corpus: Corpus) -> Sample:
    """Of those that are not blank. A very long one keeps its start and its end."""
    return corpus.run.memo(("sample", corpus.episodes), lambda: _sample(corpus))


def _sample(corpus: Corpus) -> Sample:
    places = _in_few_parts(corpus, corpus.order[corpus.has_words[corpus.order]])
    mean = np.mean([1, *map(len, _read(corpus, _evenly(places, _PROBES)))])
    wanted = int(np.clip(_MAX_CHARACTERS / mean, _MIN_ROLLOUTS, MAX_ROLLOUTS))
    places = _by_groups(corpus, places, wanted) if len(places) > wanted else places
    texts = _read(corpus, places)
    return Sample(places[list(map(bool, texts))], list(filter(None, texts)))


def _read(corpus: Corpus, places: Ints) -> list[str]:
    half = _MAX_CHARACTERS_EACH // 2
    texts = (text or "" for text in corpus.episodes.read((places + 1).tolist(), "completion"))
    return [text if len(text) <= 2 * half else f"{text[:half]}\n{text[-half:]}" for text in texts]


def _evenly(items: Ints, count: int) -> Ints:
    return items[np.linspace(0, len(items) - 1, min(count, len(items)), dtype=int)]


def _in_few_parts(corpus: Corpus, places: Ints) -> Ints:
    """A part is unpacked whole, however little of it is wanted."""
    parts = np.unique(corpus.parts[places])
    size = max(corpus.episodes.texts.part_bytes[parts].sum(), 1)
    opened = _evenly(parts, max(int(len(parts) * _MAX_BYTES_OPENED / size), _MIN_PARTS))
    return places[np.isin(corpus.parts[places], opened)]


def _by_groups(corpus: Corpus, places: Ints, wanted: int) -> Ints:
    """A few rollouts each of groups at random: some logs list a group's best first."""
    rng, groups = np.random.default_rng(0), corpus.groups[places]
    turns = rng.permutation(groups.max() + 1)[groups]
    shuffled = np.lexsort((rng.random(len(places)), turns))
    rank_in_group = np.arange(len(places)) - np.searchsorted(turns[shuffled], turns[shuffled])
    taken = shuffled[np.argsort(rank_in_group // _FROM_A_GROUP, kind="stable")[:wanted]]
    return places[np.sort(taken)]
