"""How a logged field is named in a batch and in the store."""

import hashlib

LIST = "[…]"  # stands for a list, which is read from the log when a page shows it


def column_id(name: str) -> str:
    """A field's column names are `n_` and `t_` with this, so that no logged text becomes a SQL name."""
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=8).hexdigest()
