"""Lists as text: chat messages laid out for reading, and any other list as JSON."""

import json
from collections.abc import Mapping
from typing import Any


def list_text(items: Any) -> str:
    """
    >>> list_text([{"role": "assistant", "content": "4"}]), list_text([1, 2])
    ('4', '[1, 2]')
    >>> list_text([{"role": "system", "content": "Be brief"}, {"role": "user", "content": "Hi"}])
    '[system]\\nBe brief\\n\\n[user]\\nHi'
    """
    if not are_messages(items):
        return _as_json(items)
    if len(items) == 1:
        return _content(items[0])
    return "\n\n".join(f"[{message['role']}]\n{_content(message)}" for message in items)


def are_messages(items: Any) -> bool:
    return (
        isinstance(items, list) and bool(items) and all(isinstance(x, Mapping) and "role" in x for x in items)
    )


def _content(message: Mapping[str, Any]) -> str:
    """Its text, and then whatever else it holds, such as reasoning and tool calls."""
    content = message.get("content")
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") or part if isinstance(part, Mapping) else part for part in parts]
    lines = [text if isinstance(text, str) else _as_json(text) for text in texts if text not in (None, "")]
    others = {name: value for name, value in message.items() if name not in ("role", "content") and value}
    lines += (
        f"{name}: {value if isinstance(value, str) else _as_json(value)}" for name, value in others.items()
    )
    return "\n".join(lines)


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
