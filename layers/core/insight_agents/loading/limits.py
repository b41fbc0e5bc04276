"""What a load accepts. Each limit is well above what sellers bring."""

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, ".parquet", ".json", ".gz", ".zip")

MAX_FILE_BYTES = 4 * 2**30
MAX_UNPACKED_BYTES = 8 * 2**30
"""For all the archives of one load together."""
MAX_PACKING = 500
"""How many times its packed size an archive may grow to, once past 100 MB."""
MAX_WORKBOOK_BYTES = 2**30
"""Unpacked."""
MAX_WORKBOOK_CELLS = 30_000_000
MAX_JSON_BYTES = 256 * 2**20
MAX_FILES = 2000
MAX_COLUMNS = 500
MAX_CELL_CHARACTERS = 100_000
