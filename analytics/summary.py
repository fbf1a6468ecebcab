"""What is known of a field without reading its values. Summaries of consecutive rows add up."""

from dataclasses import dataclass, field

MAX_EXAMPLES = 20


@dataclass(slots=True)
class FieldSummary:
    count: int = 0  # finite numbers
    up: int = 0  # those above 0,
    down: int = 0  # and those below
    non_finite: int = 0
    sum: float = 0.0
    min: float | None = None
    max: float | None = None
    first: float | None = None
    last: float | None = None
    falls: int = 0  # numbers below the one before
    texts: int = 0  # values that are no number
    examples: list[tuple[int, str]] = field(default_factory=list)  # the first of those, with their lines
    in_numbers: bool = False  # where its values are: a column of numbers,
    in_text: bool = False  # a column of labels,
    in_whole: bool = False  # a column of whole texts,
    in_rest: bool = False  # or the map that holds the rare fields of a wide table

    def add(self, later: "FieldSummary") -> None:
        self.count += later.count
        self.up += later.up
        self.down += later.down
        self.non_finite += later.non_finite
        self.sum += later.sum
        if later.min is not None and later.max is not None:
            self.min = later.min if self.min is None else min(self.min, later.min)
            self.max = later.max if self.max is None else max(self.max, later.max)
            self.falls += later.falls + (self.last is not None and (later.first or 0) < self.last)
            self.first, self.last = later.first if self.first is None else self.first, later.last
        self.texts += later.texts
        self.examples += later.examples[: MAX_EXAMPLES - len(self.examples)]
        self.in_numbers |= later.in_numbers
        self.in_text |= later.in_text
        self.in_whole |= later.in_whole
        self.in_rest |= later.in_rest

    @property
    def mean(self) -> float | None:
        return self.sum / self.count if self.count else None

    @property
    def is_numeric(self) -> bool:
        return self.count >= max(self.texts, 1) or (self.non_finite > 0 and not self.texts)
