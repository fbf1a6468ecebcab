"""A record from a log, with its prompts, completions and other long text laid out for reading."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import streamlit as st

from dashboard.text import formatting
from dashboard.ui import page

_TEXT_FIELDS = {"prompt", "completion", "response", "question", "answer", "input", "output"}
_LONG_TEXT = 120
_MOST_CHARACTERS = 200_000
_MOST_PASSAGES = 20


def show_record(record: Mapping[str, Any]) -> None:
    passages = list(readable_passages(record))[:_MOST_PASSAGES]
    for name, text in passages:
        with st.container(gap="xxsmall"):
            page.caption(name)
            page.verbatim(_cut(text))
    with st.expander("All fields, as logged", expanded=not passages):
        page.verbatim(_cut(_as_json(record)))


def readable_passages(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """
    >>> list(readable_passages({"n": 1, "prompt": [{"role": "user", "content": "Hi"}]}))
    [('prompt', '[user]\\nHi')]
    """
    for name, value in record.items():
        messages = [value] if _is_message(value) else value
        if isinstance(messages, list) and messages and all(map(_is_message, messages)):
            yield f"{prefix}{name}", "\n\n".join(map(_message_text, messages))
        elif isinstance(value, Mapping):
            yield from readable_passages(value, f"{prefix}{name}/")
        elif isinstance(value, str) and value.strip() and _is_prose(str(name), value):
            yield f"{prefix}{name}", value


def _is_prose(name: str, text: str) -> bool:
    return name.lower().removesuffix("s") in _TEXT_FIELDS or len(text) > _LONG_TEXT or "\n" in text


def _is_message(value: Any) -> bool:
    return isinstance(value, Mapping) and "role" in value


def _message_text(message: Mapping[str, Any]) -> str:
    content = message.get("content")
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text", part) if isinstance(part, Mapping) else part for part in parts]
    texts += [{name: value} for name, value in message.items() if name not in ("role", "content") and value]
    lines = [text.strip("\n") if isinstance(text, str) else _as_json(text) for text in texts if text]
    return "\n".join([f"[{message['role']}]", *lines])


def _as_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, default=str)


def _cut(text: str) -> str:
    hidden = len(text) - _MOST_CHARACTERS
    return (
        text
        if hidden <= 0
        else f"{text[:_MOST_CHARACTERS]}\n… {formatting.count(hidden, 'more character')} in the file"
    )
