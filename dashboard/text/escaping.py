"""Text from logs stays text, wherever it is shown."""

import html as _html
import re

# Control characters other than tab and newline, overrides of writing direction, and lone surrogates.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, emoji, icons and arrows after Markdown has removed the backslashes.
_FOUND_AFTER_PARSING = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\S)(?=@)|(?<=[-<>~])(?=[-=>])", re.I)
_WORD_JOINER = "\u2060"
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")


def printable(text: object) -> str:
    r"""Spells out whatever could drive a terminal or reorder a line.

    >>> print(printable("a\x1b[31mb"))
    a\x1b[31mb
    """
    unix_text = str(text).replace("\r\n", "\n")
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), unix_text)


def one_line(text: object) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def html(text: object) -> str:
    return _html.escape(printable(text))


def markdown(text: object) -> str:
    r"""For labels, captions, help and alerts, all of which Streamlit reads as Markdown.

    >>> print(markdown("**a**"))
    \*\*a\*\*
    """
    return _PUNCTUATION.sub(r"\\\g<0>", _FOUND_AFTER_PARSING.sub(_WORD_JOINER, one_line(text).strip()))


def plotly(text: object) -> str:
    """For names, ticks and hover text, where Plotly reads tags and `%{…}` templates.

    >>> plotly("<b>%{x}")
    '&lt;b&gt;&#37;{x}'
    """
    return _html.escape(one_line(text), quote=False).replace("%{", "&#37;{")


def spreadsheet(text: str) -> str:
    """Keeps a CSV cell from being run as a formula.

    >>> spreadsheet("=1+1"), spreadsheet("-0.5")
    ("'=1+1", '-0.5')
    """
    text = printable(text)
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) and not _PLAIN_NUMBER.fullmatch(text)
    return f"'{text}" if is_formula or text.startswith("\t") else text
