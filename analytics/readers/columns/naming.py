"""How a logged field is named in a block and in the store.

A field has up to three columns: `n_<id>` for numbers (NaN for a logged null), `t_<id>` for text as a short,
tidy label, and `w_<id>` for the whole text wherever that differs from the label.
"""

import hashlib

LIST = "[…]"  # the label of a list, whose whole text is its JSON; chat messages count as text


def column_id(name: str) -> str:
    """So that no logged text becomes a SQL name."""
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=8).hexdigest()
