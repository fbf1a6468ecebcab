"""A history whose review queue is mostly one folder."""

from tests.support.harm import session


def plant_suspects(agent):
    """Three silent reverts under work/queue, one elsewhere, and an avowed one under work/queue."""
    agent.sessions(session("s", 0))
    repo = agent.repo()
    for path in ("work/queue/a.py", "work/queue/b.py", "work/queue/c.py", "app.py", "work/queue/d.py"):
        before, after = ("".join(f"{word}_{n} = '{path}'\n" for n in range(9)) for word in ("old", "new"))
        repo.commit(f"Add {path}", {path: before})
        change = repo.commit(f"Change {path}", {path: after})
        if path.endswith("d.py"):
            repo.revert(change)
        else:
            repo.commit(f"Tidy {path}", {path: before})
    return repo
