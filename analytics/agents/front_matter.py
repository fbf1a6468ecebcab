"""Where the front matter of a lesson or a journal is."""

import re

from frontmatter.default_handlers import YAMLHandler

# YAML may end with dots, and journals may be in TOML. Every line end is allowed for, since none is rewritten.
_HANDLER = YAMLHandler(re.compile(r"(?:\A\ufeff?\s*+|(?<=[\r\n]))(?:---|\.\.\.|\+\+\+)[ \t]*(?:\r\n?|\n|\Z)"))


def split_front_matter(text: str) -> tuple[str, str] | None:
    """The front matter and the body; None without any. Raises ValueError if nothing closes it."""
    return _HANDLER.split(text) if _HANDLER.detect(text) and not text.lstrip().startswith(".") else None
