import json
import random
import subprocess
from typing import Any
from xml.etree import ElementTree

from .harness import ProgramTest
from .spreadsheets import Step, chain, fields, grid, reader, row, tags, write_xlsx, writer

PAIR = fields(id="Integer", name="String")
FORMATS = ("xlsx", "xls")
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class SpreadsheetTest(ProgramTest):
    def flow(self, *steps: Step, code: int = 0) -> str:
        self.write("main.ktr", chain(*steps))
        return self.pan("-file=main.ktr", "--capture=rows.json", code=code)

    def rows(self, step: Step) -> Any:
        self.flow(step)
        return json.loads(self.read("rows.json"))["steps"]["step0"]["rows"]

    def refuses(self, words: str, *steps: Step, code: int = 1) -> None:
        self.assertIn(words, self.flow(*steps, code=code))


class Reading(SpreadsheetTest):
    def test_a_file_that_does_not_fit_is_explained(self) -> None:
        header = row("id", "name")
        for rows, words in [
            (row("Stock list") + header + row(1, "ant"), "the header is in row 2, not in row 1"),
            (row("name", "id") + row("1", 2), "is read from column A, but the header has it in column B"),
            (header + row(1, "ant") + row("many", "bee"), "in.xls, sheet 'Data', cell A3: "),
            (header + '<row><c t="s"><v>7</v></c></row>', "cell A2: the workbook lacks the shared text"),
            (header + '<row r="1"/>', "row 1 follows row 1"),
            (header + "<row><c>", "not well-formed"),
            (" " * 40_000_000, "500 times the packed size"),
        ]:
            write_xlsx(self.folder / "in.xls", rows)
            self.refuses(words, reader("in.xls", PAIR))
        write_xlsx(self.folder / "in.xls", row("id", "price") + row(1, 45_000))
        self.refuses("'price' is read from column C", reader("in.xls", fields(id="Integer", a="String", price="Date")))
        self.assertIn("as milliseconds since 1970", self.flow(reader("in.xls", fields(id="Integer", price="Date"))))
        self.refuses("its sheets are Data", reader("in.xls", PAIR, tags(sheets=tags(sheet=tags(name="May")))))
        for text, words in [("id,name\n", "is text, such as CSV"), ("<HTML>", "is an HTML page"), ("", "is empty")]:
            self.write("in.xls", text)
            self.refuses(words, reader("in.xls", PAIR))

    def test_entities_stay_as_they_are(self) -> None:
        self.write("private.txt", "private")
        doctype = f'<!DOCTYPE worksheet [<!ENTITY file SYSTEM "{self.folder}/private.txt">]>'
        write_xlsx(self.folder / "in.xlsx", row("id", "name") + row(1, "&file;"), before=doctype)
        self.assertEqual(self.rows(reader("in.xlsx", PAIR)), [[1, "&file;"]])

    def test_damaged_files_fail_or_are_read_but_never_crash(self) -> None:
        chance = random.Random(1)
        for extension in FORMATS:
            name = f"in.{extension}"
            self.flow(grid(PAIR, *[(number, f"näme {number}") for number in range(99)]), writer(name))
            whole = (self.folder / name).read_bytes()
            self.write("main.ktr", chain(reader(name, PAIR), writer(name)))
            for turn in range(30):
                damaged = bytearray(whole[:len(whole) * turn // 5 + 8])
                for _ in range(4):
                    damaged[chance.randrange(len(damaged))] = chance.randrange(256)
                (self.folder / name).write_bytes(damaged)
                process = self.start("pan", "-file=main.ktr")
                log = process.communicate()[0]
                self.assertTrue(process.returncode == 0 or (process.returncode == 1 and name in log), log)


class Writing(SpreadsheetTest):
    def test_any_text_comes_back_after_appending(self) -> None:
        chance = random.Random(2)
        texts = ["".join(chance.choices(signs, k=size)) for size in (1, 300, 8200, 16_000)
                 for signs in ("ab<&\"", "aé€😀", "_x0\t\r\n")]
        rows = list(enumerate([*(f"[{text}]" for text in texts), "_x0041_", " a "]))
        for extension in FORMATS:
            for more in ("", tags(appendLines="Y", appendOmitHeader="Y")):
                self.flow(grid(PAIR, *rows), writer(f"out.{extension}", more))
            self.assertEqual(self.rows(reader(f"out.{extension}", PAIR)), [list(one) for one in rows * 2])

    def test_limits_are_errors_and_leave_the_old_file(self) -> None:
        self.write("out.xls", "old")
        many = "RowGenerator", tags(limit=65_536) + fields(id="Integer <nullif>1</nullif>")
        self.refuses("at most 65536 rows", many, writer("out.xls", if_file_exists="new"))
        self.refuses("data row 2: field 'name'", grid(PAIR, (1, "a"), (2, "a" * 32_768)), writer("out.xls"))
        self.refuses("is text, such as CSV", grid(PAIR, (1, "a")), writer("out.xls"))
        self.refuses("formulas, which are not supported in xls", grid(PAIR),
                     writer("out.xls", fields(name="String <formula>Y</formula>")), code=3)
        self.assertEqual(self.read("out.xls"), "old")

    def test_rows_are_not_pushed_from_under_a_formula(self) -> None:
        write_xlsx(self.folder / "out.xlsx", row(1) + row("=A1*2"))
        self.refuses("holds formulas", grid(PAIR, (1, "a")),
                     writer("out.xlsx", tags(rowWritingMethod="push"), sheetname="Data"))

    def test_steps_that_share_a_workbook_keep_each_others_sheets(self) -> None:
        for extension in FORMATS:
            self.flow(grid(PAIR, (1, "a")), *[writer(f"out.{extension}", sheetname=name) for name in "ABCD"])
            rows = self.rows(reader(f"out.{extension}", PAIR, tags(sheetfield="sheet")))
            self.assertCountEqual(rows, [[1, "a", name] for name in "ABCD"])


class InLibreOffice(SpreadsheetTest):
    def convert(self, extension: str, *names: str) -> None:
        subprocess.run(["soffice", "--headless", f"-env:UserInstallation={self.folder.as_uri()}/profile",
                        "--convert-to", extension, "--outdir", self.folder, *names],
                       cwd=self.folder, env=self.environment, check=True, capture_output=True, timeout=300)

    def sheets(self, name: str) -> dict[str, list[list[str]]]:
        """The cells that have a value, as its type's initial and the value."""
        def shown(cell: ElementTree.Element) -> str:
            kind = cell.get(OFFICE + "value-type", "")
            value = cell.get(f"{OFFICE}{kind}-value") or cell.get(OFFICE + "value") or cell.findtext("{*}p")
            return f"{kind[0]}:{value}" if kind and value else ""
        return {table.get(TABLE + "name", ""): [cells for line in table.iter(TABLE + "table-row")
                                                if (cells := list(filter(None, map(shown, line))))]
                for table in ElementTree.parse(self.folder / name).iter(TABLE + "table")}

    def test_written_workbooks_have_their_values(self) -> None:
        day = "<format>yyyy-MM-dd HH:mm</format>"
        values = grid(fields(id="Integer", name="String", price="Number", day=f"Date {day}", ok="Boolean"),
                      (1, "=1+1", 2.5, "2024-06-01 08:30", "Y"), (2**53 + 1, "bée <😀>", -0.125, "1850-01-02 00:00", ""))
        listed = fields(id="Integer", name="String", price="Number", day=f"Date {day}")
        titles = ["s:id", "s:name", "s:price", "s:day"]
        rows = [["f:1", "s:=1+1", "f:2.5", "d:2024-06-01T08:30:00"],
                ["s:9007199254740993", "s:bée <😀>", "f:-0.125", "s:1850-01-02 00:00:00"]]
        look = tags(append="Y", custom=tags(header_font_bold="Y", header_background_color="gold"))
        expected = {}
        for extension in FORMATS:
            name = f"writer-{extension}.{extension}"
            self.flow(values, writer(name, listed, autosizecolums="Y", protect_sheet="Y", password="a"))
            self.flow(values, writer(name, listed + tags(rowWritingMethod="push", startingCell="A2",
                                                         appendOmitHeader="Y")))
            self.flow(values, writer(name, listed + tags(startingCell="A9", makeSheetActive="Y", template=tags(
                sheet_enabled="Y", sheetname="Sheet1")), sheetname="Copy"))
            expected[name] = {"Sheet1": [titles, *rows, *rows], "Copy": [titles, *rows, *rows, titles, *rows]}
            name = f"output-{extension}.{extension}"
            for _ in range(2):
                self.flow(values, writer(name, listed + look, "ExcelOutput"))
            expected[name] = {"Sheet1": [titles, *rows, *rows]}
        write_xlsx(self.folder / "form.xlsx", row("=SUM(A3:A9)"))
        extras = fields(id="Integer <commentField>link</commentField><hyperlinkField>link</hyperlinkField>",
                        twice="String <formula>Y</formula>")
        self.flow(grid(fields(id="Integer", twice="String", link="String"), (4, "A3*2", "notes.txt")),
                  writer("filled.xlsx", extras + tags(startingCell="A2", template=tags(
                      enabled="Y", filename="form.xlsx")), sheetname="Data"))
        expected["filled.xlsx"] = {"Data": [["f:4"], ["s:id", "s:twice"], ["f:4", "f:8"]]}

        self.convert("fods", *expected)
        for name, sheets in expected.items():
            self.assertEqual(self.sheets(name.split(".")[0] + ".fods"), sheets, name)
        self.assertRegex(self.read("filled.fods"), r"(?s)<office:annotation.*notes\.txt.*</office:annotation>")
        for extension in FORMATS:
            self.assertIn('fo:background-color="#ffcc00"', self.read(f"output-{extension}.fods"))
            self.assertIn('table:protected="true"', self.read(f"writer-{extension}.fods"))
