"""Holds the C API's Arrow types against pyarrow's. test_installed.py runs it with a Python that has pyarrow."""

import sys
import unittest
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa  # type: ignore[import]
import samovar

LIBRARY = samovar.Samovar(sys.argv.pop())
LONG = "größer als zwölf Bytes"
NOON = datetime(2024, 2, 29, 12, tzinfo=timezone.utc)


def through(values: Any) -> Any:
    """The array's second and later values, after a run."""
    table = pa.table({"value": values, "amount": range(len(values), 0, -1)}).slice(1)
    result = LIBRARY.transform(Path(samovar.__file__).with_name("sort_orders.ktr"), table, "orders", "sorted")
    result.validate(full=True)
    return result["value"]


class Types(unittest.TestCase):
    def test_values_come_back_as_they_went_in(self) -> None:
        samples: list[tuple[list[Any], Any]] = [
            ([-128, 127], pa.int8()), ([0, 2 ** 32 - 1], pa.uint32()), ([-2 ** 63, 2 ** 63 - 1], pa.int64()),
            ([0.5, -2.0], pa.float32()), ([0.1, 1e300], pa.float64()), ([True, False], pa.bool_()),
            (["", "short", LONG], pa.string()), ([LONG], pa.large_string()), (["a", LONG], pa.string_view()),
            ([b"\0\xff" * 9], pa.binary()), ([NOON], pa.timestamp("s", "UTC")),
            ([NOON.replace(year=9996, microsecond=1)], pa.timestamp("us", "UTC"))]
        for values, kind in samples:
            for column in (values * 40, [None, *values] * 40):
                with self.subTest(kind):
                    self.assertEqual(through(pa.array(column, kind)).to_pylist(), column[1:])

    def test_values_that_change_their_type(self) -> None:
        self.assertEqual(through(pa.array([None, date(2024, 2, 29)])).to_pylist(), [NOON.replace(hour=0)])
        self.assertEqual(through(pa.array([0, -1], pa.timestamp("ns")))[0].value, -1)
        huge = "-" + "9" * 36 + ".50"
        self.assertEqual(through(pa.array([None, Decimal(huge)])).to_pylist(), [huge])

    def test_a_stream_without_rows_has_its_schema(self) -> None:
        self.assertEqual(through(pa.array([1.5])).type, pa.float64())

    def test_what_does_not_fit_is_named(self) -> None:
        self.assertRaisesRegex(RuntimeError, "field 'value' has the Arrow format", through, pa.array([[1], [2]]))
        self.assertRaisesRegex(OSError, "does not fit the type Integer", through, pa.array([0, 2 ** 63], pa.uint64()))


if __name__ == "__main__":
    unittest.main()
