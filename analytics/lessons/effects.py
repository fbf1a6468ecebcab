"""Each lesson's effect on each grade: which sessions are compared, and what comes of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analytics.lessons.model import HARM, Lesson, LessonLog
from analytics.lessons.results import Design, LessonEffect
from analytics.stats.drift import MAX_PERIODS, Periods
from analytics.stats.multiplicity import benjamini_hochberg
from analytics.stats.stratified import stratified_differences, typical_jump
from analytics.stats.tallies import Floats, Groups, Indices, Tally, levelled, tally_groups, tally_ranges

MIN_WITHHELD = 15
_DRIFT_SUSPECTED, _DRIFT_PLAIN = 1.5, 3.5  # z-scores of the difference that timing alone would give
_HARM_SEEN = 10  # with fewer harmed sessions than this, the next harm may be of any size
_CELLS_AT_ONCE = 4_000  # comparisons × strata, which bounds memory
_SEED = 0  # fixed, so that the same logs always give the same verdicts


@dataclass(frozen=True)
class Measured:
    """One lesson's effects by grade: under its best design, and by plain observation."""

    design: Design
    effects: Mapping[str, LessonEffect]
    observational: Mapping[str, LessonEffect]


def category_codes(categories: Sequence[str | None]) -> Indices:
    """Sessions with no category are compared with each other."""
    codes: dict[str | None, int] = {}
    return np.array([codes.setdefault(category, len(codes)) for category in categories], np.intp)


def design_of(lesson: Lesson) -> Design:
    return "randomised" if len(lesson.withheld) >= MIN_WITHHELD and len(lesson.kept) else "observational"


def observed_span(lesson: Lesson, log: LessonLog) -> Indices:
    """The sessions with a lesson record, from this lesson's first showing to its last."""
    if len(lesson.shown) == 0:
        return lesson.shown
    first, last = np.searchsorted(log.recorded, lesson.shown[[0, -1]])
    return log.recorded[first : last + 1]


def measure_lessons(log: LessonLog, categories: Indices, grades: Mapping[str, Floats]) -> list[Measured]:
    """The arrays are in the order of the sessions. Results are in the order of the lessons."""
    shown = [lesson for lesson in log.lessons if len(lesson.shown)]
    tossed = [lesson for lesson in log.lessons if design_of(lesson) == "randomised"]
    observed: dict[Lesson, dict[str, LessonEffect]] = {lesson: {} for lesson in log.lessons}
    best: dict[Lesson, dict[str, LessonEffect]] = {lesson: {} for lesson in log.lessons}
    categories = np.unique(categories[log.recorded], return_inverse=True)[1]
    place = np.zeros(log.recorded.max(initial=0) + 1, np.intp)  # of each session among those recorded
    place[log.recorded] = np.arange(len(log.recorded))
    spans = [_Spans([place[lesson.shown] for lesson in batch]) for batch in _batches(shown, categories)]

    for name, values in grades.items():
        seen: dict[Lesson, LessonEffect] = {}
        randomised: dict[Lesson, LessonEffect] = {}
        if np.isfinite(values[log.recorded]).any():
            grade = _Grade(name, values[log.recorded], categories)
            seen = dict(zip(shown, (effect for span in spans for effect in span.effects(grade)), strict=True))
            randomised = dict(zip(tossed, _tossed_effects(grade, tossed, log, place), strict=True))
        chosen = _corrected(seen | randomised)
        for lesson in log.lessons:
            observed[lesson][name] = seen.get(lesson, LessonEffect())
            best[lesson][name] = chosen.get(lesson, LessonEffect())
    return [Measured(design_of(lesson), best[lesson], observed[lesson]) for lesson in log.lessons]


class _Grade:
    """One grade over the recorded sessions, ready for any number of comparisons."""

    def __init__(self, name: str, values: Floats, categories: Indices) -> None:
        self.series = levelled(values)
        self.categories = categories
        self.n_categories = int(categories.max()) + 1
        whole = tally_ranges(
            self.series, categories, self.n_categories, np.array([0]), np.array([len(values)])
        )
        unseen_harm = name == HARM and (values < 1).sum() < _HARM_SEEN
        self._jump = -1.0 if unseen_harm else typical_jump(whole.counts, self.series.levels)

    def compare_groups(self, inside: Groups, pooled: Groups, strata: Indices) -> list[LessonEffect]:
        n_strata = int(strata.max()) + 1
        return self.compare(*(tally_groups(self.series, strata, n_strata, rows) for rows in (inside, pooled)))

    def compare(self, inside: Tally, pooled: Tally) -> list[LessonEffect]:
        found = stratified_differences(inside, pooled, self.series.levels, self._jump, _SEED)
        return [
            LessonEffect(
                n_with=int(found.n_inside[i]),
                n_without=int(found.n_outside[i]),
                # Rounding keeps two equal means from differing in their last digit.
                effect=round(float(found.mean_inside[i] - found.mean_outside[i]), 12) + 0.0,
                interval=(
                    max(round(float(found.low[i]), 12), -1.0),
                    min(round(float(found.high[i]), 12), 1.0),
                ),
                p_value=float(found.p_value[i]),
                mean_with=float(found.mean_inside[i]),
                mean_without=float(found.mean_outside[i]),
            )
            if found.n_inside[i]
            else LessonEffect(int(inside.counts[i].sum()), int((pooled.counts[i] - inside.counts[i]).sum()))
            for i in range(len(found.p_value))
        ]


class _Spans:
    """Observational comparisons: each lesson's sessions against the others between its first and last."""

    def __init__(self, shown: Sequence[Indices]) -> None:
        self._shown = shown
        self._groups = Groups.of(shown)
        self._starts = np.array([rows[0] for rows in shown])
        self._stops = np.array([rows[-1] + 1 for rows in shown])
        self._periods = Periods(self._groups, self._starts, self._stops)

    def effects(self, grade: _Grade) -> Iterator[LessonEffect]:
        layout = (grade.series, grade.categories, grade.n_categories)
        plain = grade.compare(
            tally_groups(*layout, self._groups), tally_ranges(*layout, self._starts, self._stops)
        )
        biases, scores = self._periods.drift_bias(grade.series, grade.categories)
        for i, (effect, bias, score) in enumerate(zip(plain, biases, np.abs(scores), strict=True)):
            if effect.interval is None or score < _DRIFT_SUSPECTED:
                yield effect
            elif score > _DRIFT_PLAIN and (apart := self._within_periods(grade, i)).interval:
                yield apart
            else:
                low, high = effect.interval
                yield replace(effect, interval=(low - max(float(bias), 0), high - min(float(bias), 0)))

    def _within_periods(self, grade: _Grade, i: int) -> LessonEffect:
        span = np.arange(self._starts[i], self._stops[i])
        strata = np.zeros_like(grade.categories)
        strata[span] = grade.categories[span] * MAX_PERIODS + self._periods.of_rows(i)
        (effect,) = grade.compare_groups(Groups.of([self._shown[i]]), Groups.of([span]), strata)
        return replace(effect, within_periods=True)


def _tossed_effects(
    grade: _Grade, lessons: Sequence[Lesson], log: LessonLog, place: Indices
) -> Iterator[LessonEffect]:
    """Kept against withheld. A toss is fair only among sessions that had the same chance."""
    if not lessons:
        return
    percent = np.nan_to_num(100 * log.epsilon[log.recorded]).round().astype(np.intp)
    strata = np.unique(percent * grade.n_categories + grade.categories, return_inverse=True)[1]
    for batch in _batches(lessons, strata):
        kept = Groups.of([place[lesson.kept] for lesson in batch])
        tossed = Groups.of([place[np.concatenate([lesson.kept, lesson.withheld])] for lesson in batch])
        yield from grade.compare_groups(kept, tossed, strata)


def _batches(lessons: Sequence[Lesson], strata: Indices) -> list[Sequence[Lesson]]:
    size = max(_CELLS_AT_ONCE // (int(strata.max(initial=0)) + 1), 1)
    return [lessons[start : start + size] for start in range(0, len(lessons), size)]


def _corrected(effects: Mapping[Lesson, LessonEffect]) -> dict[Lesson, LessonEffect]:
    tested = [lesson for lesson, effect in effects.items() if effect.p_value is not None]
    q_values = benjamini_hochberg(np.array([effects[lesson].p_value for lesson in tested], float))
    corrected = zip(tested, q_values.tolist(), strict=True)
    return {**effects, **{lesson: replace(effects[lesson], q_value=q) for lesson, q in corrected}}
