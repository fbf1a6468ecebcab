"""A bare DuckDB scan: the count and mean total of each JSON Lines file that fits a pattern."""

import sys

import duckdb

if __name__ == "__main__":
    pattern, total = sys.argv[1:]
    query = f"SELECT count(*), avg({total}) FROM read_json('{pattern}', filename=true) GROUP BY filename"
    print(sum(count for count, _ in duckdb.execute(query).fetchall()))
