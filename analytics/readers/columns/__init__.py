"""From a piece of a log to Arrow columns: a general way, and fast ways for regular JSON Lines and CSV."""
