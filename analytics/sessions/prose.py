"""Which parts of a Markdown journal are the agent's own account of the session."""

import re

_FRONT_MATTER = re.compile(
    r"\A\ufeff?\s*(?:---[ \t]*\r?\n(?=[\w\"'#-][^\n]*:|#)(?P<yaml>.*?)^(?:---|\.\.\.)"
    r"|\+\+\+[ \t]*\r?\n(?P<toml>.*?)^\+\+\+)[ \t]*\r?$",
    re.DOTALL | re.MULTILINE,
)


def front_matter_field(journal: str, name: str) -> str | None:
    """A plain top-level value of the front matter.

    >>> front_matter_field("---\\ncategory: 'code'\\n---\\nDone.", "category")
    'code'
    """
    matter = _FRONT_MATTER.match(journal)
    line = matter and re.search(rf"^{re.escape(name)}[ \t]*[:=]([^\n#]*)", matter[0], re.MULTILINE)
    value = line[1].strip().strip("\"'") if line else ""
    return None if value in ("", "null", "~") else value
