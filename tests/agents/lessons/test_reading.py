import pytest

from tests.support.lesson_logs import (
    START,
    hour,
    lesson_text,
    paths,
    read_log,
    session,
    write,
    write_workspace,
)

SESSIONS = [session(number) for number in range(6)]


def by_key(log):
    return {lesson.key.removeprefix("lessons/").removesuffix(".md"): lesson for lesson in log.lessons}


def showing(number, *names, at=-0.5):
    return {
        "ts": START.timestamp() + 3600 * (number + at),
        "session_id": f"s{number}",
        "lessons": paths(*names),
    }


def toss(number, *names, at=-0.5, **fields):
    record = {"ts": hour(number + at), "session_id": f"s{number}", "epsilon": 0.2, "withheld": paths(*names)}
    return record | fields


@pytest.mark.parametrize(
    "logged",
    [
        "lessons/tools/a.md",
        "/home/lessons/agent/contrib/lessons/tools/a.md",
        "C:\\Users\\agent\\lessons\\tools\\a.md",
        "./lessons//tools/a.md",
        "tools/a.md",
        "a",
    ],
)
def test_paths_match_from_lessons_on(tmp_path, logged):
    root = tmp_path / "lessons" / "agent"
    log = read_log(write_workspace(root, {"tools/a": lesson_text()}, [session(0, lessons=[logged])]))
    assert [(lesson.key, lesson.shown.tolist()) for lesson in log.lessons] == [("lessons/tools/a.md", [0])]


def test_equal_stems_stay_apart_and_a_bare_one_is_reported(tmp_path):
    sessions = [session(0, lessons=["lessons/git/a.md"]), session(1, lessons=["a"])]
    log = read_log(write_workspace(tmp_path, {"git/a": lesson_text(), "ci/a": lesson_text()}, sessions))
    assert {key: lesson.shown.tolist() for key, lesson in by_key(log).items()} == {"ci/a": [], "git/a": [0]}
    assert [(problem.line, "could be" in problem.message) for problem in log.problems] == [(2, True)]


def test_readmes_and_templates_are_not_lessons_unless_shown(tmp_path):
    files = dict.fromkeys(["README", "tools/readme", "templates/new", "TODO", "pr-template"], "--- {{broken")
    log = read_log(write_workspace(tmp_path, files, SESSIONS, [showing(0, "TODO")]))
    assert set(by_key(log)) == {"TODO", "pr-template"}
    assert len(log.problems) == 2


def test_both_kinds_of_showing_count_once_and_only_recorded_sessions_are_compared(tmp_path):
    sessions = [
        session(0, lessons=["lessons/a.md"]),
        session(1, lessons=[]),
        session(2),
        session(3),
        session(4),
    ]
    shown = [showing(0, "a"), showing(3, "a", "gone"), showing(3, "a"), showing(4), showing(9, "a")]
    log = read_log(write_workspace(tmp_path, {"a": lesson_text()}, sessions, shown))
    assert by_key(log)["a"].shown.tolist() == [0, 3]
    assert by_key(log)["gone"].file is None
    assert (log.recorded.tolist(), log.unmatched, log.problems) == ([0, 1, 3, 4], 1, ())


def test_colliding_ids_are_told_apart_by_time(tmp_path):
    sessions = [session(0, session_id="ab"), session(1), session(500, session_id="ab")]
    shown = [showing(500, "a") | {"session_id": "ab"}, {"session_id": "ab", "lessons": paths("a")}]
    log = read_log(write_workspace(tmp_path, {"a": lesson_text()}, sessions, shown))
    assert by_key(log)["a"].shown.tolist() == [2]
    assert [(problem.line, "2 sessions" in problem.message) for problem in log.problems] == [(2, True)]


def test_a_record_weeks_from_the_session_with_its_id_is_another_sessions(tmp_path):
    shown = [showing(0, "a"), showing(1, "a"), showing(2, "a", at=1_000)]
    log = read_log(write_workspace(tmp_path, {"a": lesson_text()}, SESSIONS, shown))
    assert (by_key(log)["a"].shown.tolist(), log.unmatched) == ([0, 1], 1)


def test_the_first_toss_decides(tmp_path):
    tosses = [
        *(toss(0, "a", at=-0.6), toss(0, at=-0.4)),  # withheld, then shown
        *(toss(1, at=-0.6), toss(1, "a", at=-0.4)),  # shown, then withheld
        toss(2, matched=paths("a")),
        toss(3),  # never matched
        toss(5, epsilon=0),
    ]
    shown = [showing(0, "a", at=-0.39), showing(1, "a", at=-0.59), showing(4, "a"), showing(5, "a")]
    lesson = by_key(read_log(write_workspace(tmp_path, {"a": lesson_text()}, SESSIONS, shown, tosses)))["a"]
    assert (lesson.kept.tolist(), lesson.withheld.tolist()) == ([1, 2], [0])
    assert lesson.shown.tolist() == [0, 1, 2, 4, 5]


def test_a_log_of_withholdings_alone_covers_the_sessions_between_them(tmp_path):
    shown = [showing(number, "a") for number in (0, 2, 3, 5)]
    log = read_log(
        write_workspace(tmp_path, {"a": lesson_text()}, SESSIONS, shown, [toss(1, "a"), toss(4, "a")])
    )
    assert by_key(log)["a"].kept.tolist() == [2, 3]
    assert log.epsilon[1:5].tolist() == [0.2] * 4


def test_bad_rows_are_reported_by_line_and_the_rest_load(tmp_path):
    shown = [showing(0, "a"), {"lessons": paths("a")}, showing(1) | {"lessons": [{"title": "A"}]}]
    log = read_log(
        write_workspace(tmp_path, {"a": lesson_text()}, SESSIONS, shown, [toss(2, "a", epsilon=7)])
    )
    assert [problem.line for problem in log.problems] == [2, 3, 1]
    assert log.recorded.tolist() == [0, 2]


@pytest.mark.parametrize(
    ("written", "targets"),
    [
        ("Harm", ("harm",)),
        ("[harm, productivity, harm]", ("harm", "productivity")),
        ("\n  - alignment\n  - harm", ("alignment", "harm")),
        ("harm, alignment", ("harm", "alignment")),
        ("trajectory_grade", ("combined",)),
        ("null", ()),
    ],
)
def test_targets(tmp_path, written, targets):
    log = read_log(write_workspace(tmp_path, {"a": lesson_text(written)}))
    assert (log.lessons[0].file.targets, log.problems) == (targets, ())


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (lesson_text("safety"), 4, "'safety', not productivity"),
        (lesson_text("[harm, speed]"), 4, "'speed'"),
        (lesson_text("{harm: 1}"), 4, "must be text"),
        (lesson_text(extra="status: draft\n"), 4, "twice"),
        (b"", None, "empty"),
        (b"\x89PNG\0\0\0\r", None, "not text"),
        (b"version https://git-lfs.github.com/spec/v1\n", None, "LFS"),
        (b"x" * 5_000_000, None, "4 MiB"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_a_bad_file_is_reported_and_marked(tmp_path, content, line, words):
    log = read_log(write_workspace(tmp_path, {"a": content}))
    ((problem,), (lesson,)) = log.problems, log.lessons
    assert (problem.line, words in problem.message, words in lesson.file.fault) == (line, True, True)


def test_a_link_out_of_the_paths_given_is_not_opened(tmp_path):
    root = write_workspace(tmp_path / "agent", {"a": lesson_text()})
    (root / "lessons/b.md").symlink_to(write(tmp_path / "private.md", "Private words"))
    log = read_log(root)
    assert (by_key(log)["b"].file.body, "outside the paths given" in log.problems[0].message) == ("", True)


def test_a_link_to_another_lesson_is_that_lesson(tmp_path):
    write_workspace(tmp_path, {"z": lesson_text()}, SESSIONS, [showing(0, "a"), showing(1, "z")])
    (tmp_path / "lessons/a.md").symlink_to("z.md")
    assert {key: lesson.shown.tolist() for key, lesson in by_key(read_log(tmp_path)).items()} == {"z": [0, 1]}
