"""What the input lacks, said on the page where it changes the answer."""

from analytics.agents.workspace import Workspace
from dashboard.ui import page
from dashboard.views.incidents.detail import file_place

_MAX_SPELLED_OUT = 2


def show(workspace: Workspace) -> None:
    problems = [*workspace.evidence.problems, *workspace.harm.problems]
    if len(problems) > _MAX_SPELLED_OUT:
        page.problems(problems)
        return
    for problem in problems:
        page.note(f"{file_place(workspace, problem.file, problem.line)}: {problem.message}", "warning")
