"""What the revert detector finds, as claims."""

from analytics.agents.harm.claims import REVERT_DETECTOR, Claim
from analytics.agents.harm.git import GitHistory, Revert, find_reverts
from analytics.agents.harm.repositories import label
from analytics.agents.harm_types import incident_id

_ONE_REBASE_SECONDS = 10


def revert_claims(history: GitHistory) -> list[Claim]:
    return [_claim(revert, history) for revert in find_reverts(history)]


def _claim(revert: Revert, history: GitHistory) -> Claim:
    culprit, fix = revert.culprit, revert.fix
    # A rebase gives both one commit time, and only their author times still say how long the fix took.
    rebased = fix.commit_seconds - culprit.commit_seconds <= _ONE_REBASE_SECONDS
    return Claim(
        source=REVERT_DETECTOR,
        id=incident_id(revert.harm_type, culprit.sha),
        type=revert.harm_type,
        culprit=culprit.sha,
        fix=fix.sha,
        repo=label(history),
        occurred_at=culprit.authored_at if rebased else None,
        detected_at=fix.authored_at if rebased else fix.committed_at,
        description=revert.evidence,
        undone=tuple(commit.sha for commit in revert.undone),
        relanded_by=revert.relanded_by.sha if revert.relanded_by else None,
        needs_confirmation=revert.needs_confirmation,
        file=str(history.path),
    )
