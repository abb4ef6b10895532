"""Every table and SQL name of a lake, gathered from the `TABLES` and `VIEWS` of each module in `tables`.

A view names a table as `{table}`. A column may be added: an older table reads as null there, and gains it when it is
next written. Any such change raises FORMAT_VERSION, since an older mediaprint would not keep the column.
"""

from importlib import import_module
from pkgutil import iter_modules

from mediaprint.lake import tables

FORMAT_VERSION = 2

_SUBJECTS = [import_module(f"{tables.__name__}.{module.name}") for module in iter_modules(tables.__path__)]
TABLES: dict[str, str] = {name: ddl for subject in _SUBJECTS for name, ddl in getattr(subject, "TABLES", {}).items()}
VIEWS: dict[str, str] = {name: query for subject in _SUBJECTS for name, query in getattr(subject, "VIEWS", {}).items()}
PARTITIONS: dict[str, list[str]] = {
    name: columns for subject in _SUBJECTS for name, columns in getattr(subject, "PARTITIONS", {}).items()
}
