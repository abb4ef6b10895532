"""The parent of local Python workers (`spark.python.daemon.module`), which makes them start and restart faster."""

import sys
from importlib import import_module

if __name__ == "__main__":
    # Spark puts its zipped sources first. They are compiled on every import, and indexed again for every task.
    sys.path[:] = [entry for entry in sys.path if not entry.endswith((".zip", ".jar"))]
    sys.path_importer_cache.clear()
    # Imported before the fork, so once for all workers.
    for module in ("pandas", "pyarrow.compute", "pyspark.worker"):
        import_module(module)
    import_module("pyspark.daemon").manager()
