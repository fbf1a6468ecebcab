"""Which agent and session made each commit, and how much of that work had to be redone."""
