"""How fast answers come, through each door and beside DuckDB, Vanna and PandasAI."""
