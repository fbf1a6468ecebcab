"""Training logs as cached Parquet parts, queried through DuckDB."""
