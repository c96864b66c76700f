"""Read a loan file, as it was exported, into a typed table."""

from p2plib.reading.files import read_loans
from p2plib.reading.table import type_columns, typed_column, typed_table

__all__ = ["read_loans", "type_columns", "typed_column", "typed_table"]
