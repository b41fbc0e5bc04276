"""A shop's stored data: its manifest, its catalogue and the views over its Parquet files."""
