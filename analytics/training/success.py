"""Which episodes count as successes, by one of a run's outcomes."""

from dataclasses import dataclass

from analytics.errors import RewardboardError
from analytics.training.run import Run


@dataclass(frozen=True)
class Success:
    """An episode succeeds where its outcome is on the better side of `threshold`."""

    outcome: str
    field: str
    threshold: float
    sign: int

    @property
    def comparison(self) -> str:
        """What follows the outcome in a formula or a query."""
        return f"{'>' if self.sign > 0 else '<'} {self.threshold:.10g}"


def successes(run: Run) -> dict[str, Success]:
    """One for each outcome that is logged by episode, the most telling first."""
    found = {}
    for outcome in (outcome for outcome in run.outcomes if outcome.per_episode):
        top = max(outcome.log.table.fields[outcome.field].max or 0, 1)
        found[outcome.name] = Success(outcome.name, outcome.field, (outcome.low + top) / 2, outcome.sign)
    return found


def success_by(run: Run, outcome: str | None = None) -> Success | None:
    known = successes(run)
    if outcome is not None and outcome not in known:
        choices = f"the choices are {', '.join(known)}" if known else "it has none"
        raise RewardboardError(f"{run.name} has no outcome {outcome!r} for each episode; {choices}.")
    return known[outcome] if outcome else next(iter(known.values()), None)
