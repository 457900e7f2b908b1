"""Sends an Arrow table through a transformation, with ctypes and pyarrow 15 or later.

Usage: python samovar.py [path of libsamovar.so.0]
"""

import ctypes
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow  # type: ignore[import]

Stream = ctypes.c_void_p * 5  # room for a struct ArrowArrayStream


class Samovar:
    def __init__(self, library: str) -> None:
        self.library = ctypes.CDLL(library)
        self.library.samovar_engine_new.restype = ctypes.c_void_p
        self.library.samovar_run_from_file.restype = ctypes.c_void_p
        self.library.samovar_error_step.restype = ctypes.c_char_p
        self.library.samovar_error_cause.restype = ctypes.c_char_p

    def call(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        """Calls a function whose last argument is its error, and raises that."""
        error = ctypes.c_void_p()
        result = getattr(self.library, f"samovar_{name}")(*arguments, ctypes.byref(error))
        if error:
            parts = [self.library.samovar_error_step(error), self.library.samovar_error_cause(error)]
            self.library.samovar_error_free(error)
            raise RuntimeError(b": ".join(filter(None, parts)).decode())
        return ctypes.c_void_p(result)

    def transform(self, file: Path, table: pyarrow.Table, into: str, out_of: str) -> pyarrow.Table:
        with ExitStack() as cleanup:
            engine = self.call("engine_new", None)
            cleanup.callback(self.library.samovar_engine_free, engine)
            run = self.call("run_from_file", engine, bytes(file))
            cleanup.callback(self.library.samovar_run_free, run)

            rows_in, rows_out = Stream(), Stream()
            table.to_reader()._export_to_c(ctypes.addressof(rows_in))
            self.call("run_input", run, into.encode(), rows_in)
            self.call("run_output", run, out_of.encode(), rows_out)
            self.call("run_start", run)
            return pyarrow.RecordBatchReader._import_from_c(ctypes.addressof(rows_out)).read_all()


if __name__ == "__main__":
    samovar = Samovar(sys.argv[1] if len(sys.argv) > 1 else "libsamovar.so.0")
    orders = pyarrow.table({"customer": ["Grace", "Ada", None], "amount": [40.0, 250.0, 75.5]})
    print(samovar.transform(Path(__file__).with_name("sort_orders.ktr"), orders, "orders", "sorted").to_pydict())
