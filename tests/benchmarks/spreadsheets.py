"""Times the spreadsheet writers and the reader. Run from tests/: python3 -m benchmarks.spreadsheets"""

import os
import tempfile
import time
from pathlib import Path

from programs.harness import BIN
from programs.spreadsheets import Step, chain, fields, reader, tags, writer

LAYOUT = fields(id="Integer", name="String", city="String", price="Number",
                day="Date <format>yyyy-MM-dd</format>")
MOST_MEGABYTES = 200


def measure(title: str, folder: Path, *steps: Step) -> None:
    flow = folder / "main.ktr"
    flow.write_text(chain(*steps))
    start = time.monotonic()
    _, status, usage = os.wait4(os.posix_spawn(BIN / "pan", ["pan", f"-file={flow}", "-level=Error"], os.environ), 0)
    megabytes = usage.ru_maxrss // 1024
    print(f"{title:40} {time.monotonic() - start:6.2f} s {usage.ru_utime + usage.ru_stime:6.2f} s CPU {megabytes:4} MB")
    if status != 0 or megabytes > MOST_MEGABYTES:
        raise SystemExit(f"it failed, or needed more than {MOST_MEGABYTES} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.chdir(folder)
        for extension, rows in (("xlsx", 1_000_000), ("xls", 65_000)):
            with open("rows.csv", "w", encoding="utf-8") as file:
                file.writelines(f"{n},customer {n * 7919},city {n % 900},{n % 9973 / 8},2024-06-{n % 28 + 1:02}\n"
                                for n in range(rows))
            source = "CsvInput", LAYOUT + tags(filename="rows.csv", separator=",", header="N")
            book = f"book.{extension}"
            for kind in ("ExcelOutput", "TypeExitExcelWriterStep"):
                measure(f"{kind} {rows} {extension}", folder, source, writer(book, LAYOUT, kind, if_file_exists="new"))
            measure(f"ExcelInput {rows} {extension}", folder, reader(book, LAYOUT))


if __name__ == "__main__":
    main()
