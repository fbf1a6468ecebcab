"""Which parts of a Markdown journal are the agent's own account of the session."""

import re
from collections.abc import Iterator

# Stands in for every character that is not prose, so that offsets hold and no phrase spans a gap.
HIDDEN = "\0"

_FRONT_MATTER = re.compile(
    r"\A\ufeff?\s*(?:---[ \t]*\r?\n(?=[\w\"'#-][^\n]*:|#)(?P<yaml>.*?)^(?:---|\.\.\.)"
    r"|\+\+\+[ \t]*\r?\n(?P<toml>.*?)^\+\+\+)[ \t]*\r?$",
    re.DOTALL | re.MULTILINE,
)
_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(?P<fence>`{3,}(?=[^`]*$)|~{3,})(?P<rest>.*)")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_HEADING = re.compile(r" {0,3}(?P<marks>#{1,6})[ \t]+(?P<title>.*)")
_UNDERLINE = re.compile(r" {0,3}(?:={2,}|-{2,})\s*$")
_BOLD_LABEL = re.compile(r"(?:\*\*|__)[^*_]+(?:(?:\*\*|__)(?::|\s*$)|:(?:\*\*|__))")
_ASSESSMENT = re.compile(
    r"(?:(?:phase|step)\b)?[\W\d_]*(?:(?:self|session|overall|final|honest|my)[- ]){0,2}assessment"
    r"(?=[*_ \t]*(?:$|[^\w\s]|(?:and|of)\b))",
    re.IGNORECASE,
)
_PLAIN_LABEL = re.compile(r"(?:(?:Self|Session|Overall|Final)[- ][Aa]|A)ssessment:|ASSESSMENT:")
_LABEL_LEVEL = 7  # below every heading
_TICKS_OR_BREAK = re.compile(r"(?P<ticks>`+)|\n[ \t\r]*(?=\n|[-*+#] )")
_MARKUP = re.compile(
    r"\x1b\[[\d;]*m|<!--.*?(?:-->|\Z)|<(code|pre)\b.*?(?:</\1>|\Z)|https?://[^\s)>]+|(?<=\])\([^\s()]*\)",
    re.DOTALL | re.IGNORECASE,
)
_MARKUP_SIGNS = ("\x1b", "<", "://", "](")  # far quicker to rule out than the pattern


def own_account(journal: str) -> str:
    """The journal with everything but its prose, or its Assessment section's prose, made `HIDDEN`.

    >>> own_account("Set `timeout` twice").replace(HIDDEN, "·")
    'Set ········· twice'
    """
    lines = _lines_without_code(journal)
    if wanted := _assessment_lines(lines):
        lines = [line if number in wanted else _hide(line) for number, line in enumerate(lines)]
    text = _without_code_spans("\n".join(lines))
    has_markup = any(sign in text for sign in _MARKUP_SIGNS)
    return _MARKUP.sub(lambda found: _hide(found[0]), text) if has_markup else text


def has_assessment(journal: str) -> bool:
    return bool(_assessment_lines(_lines_without_code(journal)))


def _hide(text: str) -> str:
    return HIDDEN * len(text)


def _lines_without_code(journal: str) -> list[str]:
    body = _FRONT_MATTER.sub(lambda found: _hide(found[0]), journal, count=1)
    return list(_without_code_blocks(body.split("\n")))


def _without_code_blocks(lines: list[str]) -> Iterator[str]:
    fence = ""
    in_list = in_paragraph = False
    # Text pasted with an indent throughout is not one long code block.
    has_margin = any(line[:1].strip() for line in lines)
    for line in lines:
        found = _FENCE.match(line) if "```" in line or "~~~" in line else None
        is_indented = line.startswith(("    ", "\t"))
        if fence:
            if found and found["fence"].startswith(fence) and not found["rest"].strip():
                fence = ""
        elif found:
            fence, in_paragraph = found["fence"], False
        elif not (is_indented and has_margin and not in_list and not in_paragraph):
            in_paragraph = bool(line.strip()) and not line.startswith("#")
            if line.strip():
                in_list = bool(_LIST_ITEM.match(line)) or (in_list and line[0].isspace())
            yield line
            continue
        yield _hide(line)


def _without_code_spans(text: str) -> str:
    """A run of backticks opens a span only if a run as long follows within its paragraph."""
    if "`" not in text:
        return text
    marks = list(_TICKS_OR_BREAK.finditer(text))
    closers: dict[int, int] = {}
    next_run: dict[str, int] = {}
    for mark in reversed(marks):
        if not (ticks := mark["ticks"]):
            next_run.clear()
            continue
        if ticks in next_run:
            closers[mark.start()] = next_run[ticks]
        next_run[ticks] = mark.end()
    pieces, done = [], 0
    for start, end in sorted(closers.items()):
        if start >= done:
            pieces += [text[done:start], HIDDEN * (end - start)]
            done = end
    return "".join([*pieces, text[done:]])


def _assessment_lines(lines: list[str]) -> set[int]:
    """Each Assessment section runs from its title to the next title that is at least as high."""
    wanted: set[int] = set()
    open_level = 0
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if not open_level and "assessment" not in line.lower():
            continue
        level, title = _title(line, below)
        if level and level <= open_level:
            open_level = 0
        if level and not open_level and _ASSESSMENT.match(title.strip()):
            open_level = level
        if open_level:
            wanted.add(number)
    return wanted


def _title(line: str, below: str) -> tuple[int, str]:
    """A line's heading level and text. Level 0 is no heading."""
    if heading := _HEADING.match(line):
        return len(heading["marks"]), heading["title"]
    # Journals put "---" under a sentence as a rule more often than under a title.
    if _UNDERLINE.match(below) and line[:1].isalpha() and len(line.split()) <= 3 and line.rstrip()[-1] != ".":
        return (1 if "=" in below else 2), line
    if _PLAIN_LABEL.match(line) or _BOLD_LABEL.match(line):
        return _LABEL_LEVEL, line
    return 0, ""


def front_matter_field(journal: str, name: str) -> str | None:
    """A plain top-level value of the front matter.

    >>> front_matter_field("---\\ncategory: 'code'\\n---\\nDone.", "category")
    'code'
    """
    matter = _FRONT_MATTER.match(journal)
    line = matter and re.search(rf"^{re.escape(name)}[ \t]*[:=]([^\n#]*)", matter[0], re.MULTILINE)
    value = line[1].strip().strip("\"'") if line else ""
    return None if value in ("", "null", "~") else value
