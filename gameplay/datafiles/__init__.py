"""Reading the TOML, YAML and CSV files that kits take, with errors that give file, line and cause.

It is no kit, and imports only `replication`.
"""

from gameplay.datafiles.documents import Document, read_document
from gameplay.datafiles.models import DataModel
from gameplay.datafiles.tables import Table, read_table
from gameplay.datafiles.text import DataError, DataFile

__all__ = ["DataError", "DataFile", "DataModel", "Document", "Table", "read_document", "read_table"]
