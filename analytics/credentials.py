"""Hiding credentials in a run's config: by their names, by their form, in a URL and in a command line."""

import re
from functools import lru_cache
from typing import Any

from analytics.names import words

HIDDEN = "[hidden]"

_ALWAYS = {
    *(
        "password",
        "passwords",
        "passwd",
        "passphrase",
        "pwd",
        "pw",
        "secret",
        "secrets",
        "apikey",
        "authtoken",
    ),
    *(
        "credential",
        "credentials",
        "creds",
        "authorization",
        "bearer",
        "cookie",
        "webhook",
        "signature",
        "sig",
    ),
}
# Any service can issue one of these, so it is their other uses that are listed.
_USUALLY = {"key", "keys", "token", "tokens", "auth", "pat", "pass"}
_OTHER_USES = {
    *(
        "prompt",
        "answer",
        "response",
        "completion",
        "input",
        "output",
        "label",
        "text",
        "message",
        "messages",
    ),
    *("image", "video", "audio", "question", "problem", "solution", "truth", "target", "data", "dataset"),
    *(
        "reward",
        "fn",
        "source",
        "model",
        "metric",
        "score",
        "task",
        "group",
        "sort",
        "cache",
        "obs",
        "observation",
        "action",
    ),
    *(
        "eos",
        "bos",
        "pad",
        "unk",
        "sep",
        "cls",
        "mask",
        "stop",
        "start",
        "end",
        "special",
        "new",
        "max",
        "per",
    ),
    *("test", "tests", "forward"),
}
_NO_SECRET = re.compile(r"|true|false|none|null|yes|no|-?\d{1,7}(\.\d+)?|<.*>|\[hidden\]", re.IGNORECASE)
_OF_A_VERSION = {
    "id",
    "ids",
    "uid",
    "uuid",
    "sha",
    "hash",
    "commit",
    "revision",
    "rev",
    "git",
    "version",
    "digest",
}

_ISSUED = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:sk|pk|rk|xai|pplx|nvapi|tml|tvly|glpat|pypi|xox[a-z])-[\w-]{16,}+"
    r"|(?:hf|gsk|r8|gh[opsur]|github_pat|wandb_v1|lsv2|npm|[sr]k_live|[sr]k_test)_\w{16,}+"
    r"|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}+|eyJ[\w-]{8,500}+\.[\w.-]++)"
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*", re.DOTALL)
_LONG_WORD = re.compile(r"[A-Za-z0-9]{24,}+")
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[^a-z])|[A-Z](?=\d)|\d(?=\D)")
_PLACED = re.compile(
    r"(://(?:[^\s/:@\"']*+:(?!\d{1,5}[/\s])|(?!git@)(?=[^\s/:@]++@)))[^\s\"']{1,500}(?=@)"  # in a URL
    r"|(\b(?:Bearer|wandb login(?: --relogin)?) +|\s(?:-u|--user)[ =][\"']?[^\s:]++:)[^\s\"']++"
)
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*")
_NAMED = re.compile(
    r"""(?<![\w.-])(?P<flag>--?)?(?P<name>[A-Za-z_][\w.-]*+)
    (?P<between>["'],\ ?["']value["']:\ ?|\\?["']?\ ?[=:]\ ?|(?(flag)(?:["'],\ ?|\s++(?:\\\s++)?)|(?!)))""",
    re.VERBOSE,
)
_VALUE = re.compile(
    r"""\\?"[^"]*+"?|'[^']*+'?|\[[^\]]*+\]?|\{[^}]*+\}?|(?!--)(?:(?:Basic|Bearer|Token) )?[^\s"'&]++"""
)


def is_secret(name: str, value: Any) -> bool:
    """Whether a name says that its value is a credential. A nested name is joined with "." or "/".

    >>> [is_secret(name, "x1") for name in ("wandb.key", "secrets.a", "eos_token", "data.prompt_key")]
    [True, True, False, False]
    """
    always, usually = _secrecy(name)
    if always:
        return value not in (None, True, False, "")
    return usually and (
        isinstance(value, list) or (isinstance(value, str) and not _NO_SECRET.fullmatch(value))
    )


def shown(name: str, text: str) -> str:
    """A field's text as it may be shown.

    >>> shown("cmd", "train.py --api-key x1 --lr 3 --db postgresql://me:x2@db/runs")
    'train.py --api-key [hidden] --lr 3 --db postgresql://me:[hidden]@db/runs'
    """
    if is_secret(name, text):
        return HIDDEN
    text = _PLACED.sub(lambda found: (found[1] or found[2]) + HIDDEN, _PRIVATE_KEY.sub(HIDDEN, text))
    text = _ISSUED.sub(lambda found: HIDDEN if _is_opaque(found[0]) else found[0], _without_named(text))
    if not _OF_A_VERSION.isdisjoint(words(name)):
        return text
    if re.fullmatch(r"(local-)?[0-9a-f]{40}", text):  # as W&B's keys are
        return HIDDEN
    return _LONG_WORD.sub(lambda found: HIDDEN if _is_random(found[0]) else found[0], text)


def shown_record(record: Any, spared: set[str], name: str = "") -> Any:
    """A logged record, with every field but those `spared` as it may be shown."""
    if name in spared:
        return record
    if is_secret(name, record) and not isinstance(record, dict):
        return HIDDEN
    if isinstance(record, dict):
        label = str(record.get("name", ""))  # as in a list of environment variables
        return {
            key: HIDDEN
            if key == "value" and is_secret(label, value)
            else shown_record(value, spared, f"{name}/{key}" if name else str(key))
            for key, value in record.items()
        }
    if isinstance(record, list):  # in a command line, a flag names the item after it
        names = [name, *(item if _FLAG.fullmatch(str(item)[:80]) else name for item in record)]
        return [shown_record(item, spared, own) for own, item in zip(names, record, strict=False)]
    return shown(name, record) if isinstance(record, str) else record


@lru_cache(maxsize=4096)
def _secrecy(name: str) -> tuple[bool, bool]:
    """Whether any of its parts always names a credential, and whether one usually does."""
    always = usually = False
    before = ""
    for part in filter(None, map(words, re.split(r"[./]", name))):
        before, last = ("", before, *filter(None, (word.rstrip("0123456789") for word in part)))[-2:]
        always |= last in _ALWAYS or (last == "key" and before in ("api", "access", "private", "secret"))
        usually |= last in _USUALLY and before not in _OTHER_USES
        before = last
    return always, usually


def _without_named(text: str) -> str:
    """Hides what follows a credential's name, as a flag, a variable, a header, or in a query or JSON."""
    kept, done, at = [], 0, 0
    while found := _NAMED.search(text, at):
        name, at = found["name"], found.end()
        is_label = name == "key" and ":" in found["between"]
        if not is_label and any(_secrecy(name)) and (value := _VALUE.match(text, at)):
            at = value.end()
            if is_secret(name, value[0].strip("\\\"',]}")):
                kept += [text[done : value.start()], HIDDEN]
                done = at
    return "".join([*kept, text[done:]])


def _is_opaque(token: str) -> bool:
    """Unlike `hf_transfer_enabled` or `sk-learn-baseline-2`."""
    return bool(re.search(r"[A-Z]|[a-z0-9]{16}", token))


def _is_random(word: str) -> bool:
    """Letters of both cases and digits, mixed more than any name mixes them."""
    has_each_kind = all(re.search(kind, word) for kind in (r"[a-z]", r"[A-Z]", r"\d"))
    return has_each_kind and len(_CHANGE_OF_KIND.findall(word)) >= 0.28 * len(word)
