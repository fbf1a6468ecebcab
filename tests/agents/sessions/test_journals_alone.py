"""A journal folder with no session records."""

import pytest

from tests.support.commands import run_command


@pytest.mark.parametrize("given", ["", "journal"])
@pytest.mark.parametrize(
    "ids",
    [
        {
            "2026-03-01-cache-fix.md": "2026-03-01-cache-fix",
            "2026-03-02-login-fix.md": "2026-03-02-login-fix",
            "2026-03-03.md": "2026-03-03",
            "2026-03-04-session-9f3a.md": "9f3a",
        },
        {
            "2026-03-01/review.md": "2026-03-01/review",
            "2026-03-02/review.md": "2026-03-02/review",
            "2026-03-03/session-9f3a.md": "9f3a",
        },
    ],
    ids=["flat", "by day"],
)
def test_each_file_is_a_session_with_its_own_id_and_templates_are_none(tmp_path, ids, given):
    (tmp_path / "journal/templates").mkdir(parents=True)
    for name in (*ids, "templates/daily.md", "TEMPLATE.md", "README.md"):
        (tmp_path / "journal" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "journal" / name).write_text("Done.")
    sessions = run_command("sessions", tmp_path / given, "--json").json["sessions"]
    assert sorted(each["id"] for each in sessions) == sorted(ids.values())
