"""Queries over the documented tables."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from analytics.api.core import BoardCore
from analytics.results import Result

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Rows(Result):
    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(list(self.rows), columns=list(self.columns))


class SqlMethods(BoardCore):
    def sql(self, query: str) -> Rows:
        """Runs one DuckDB `SELECT`. It can read the tables that `SHOW TABLES` lists, and no file."""
        from analytics.api.sql_tables import AGENT_TABLES, agent_table
        from analytics.store.query import Query
        from analytics.store.views import VIEWS

        # Only the tables that a query names are built: a session table may need a whole git history.
        named = set(re.findall(r"\w+", query.lower()))
        if named & {"show", "information_schema", "duckdb_views", "duckdb_tables", "duckdb_columns"}:
            named |= {*VIEWS, *AGENT_TABLES}
        with Query(query, self._runs) as session:
            for name in named & set(VIEWS):
                session.add_view(name, VIEWS[name](self._runs))
            for name in named & set(AGENT_TABLES):
                session.add_table(name, *agent_table(name, self._workspaces))
            columns, rows = session.run()
        return Rows(tuple(columns), tuple(rows))
