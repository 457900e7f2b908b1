import json
import random
import re
import subprocess
import zipfile
from typing import Any
from xml.etree import ElementTree

from .harness import ProgramTest
from .spreadsheets import Step, chain, fields, grid, reader, row, tags, write_xlsx, writer

PAIR = fields(id="Integer", name="String")
FORMULA = fields(name="String <formula>Y</formula>")
FORMATS = ("xlsx", "xls")
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class SpreadsheetTest(ProgramTest):
    def flow(self, *steps: Step, code: int = 0) -> str:
        self.write("main.ktr", chain(*steps))
        return self.pan("-file=main.ktr", "--capture=rows.json", code=code)

    def rows(self, step: Step) -> Any:
        self.flow(step)
        return json.loads(self.read("rows.json"))["steps"].get("step0", {}).get("rows", [])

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
        may = tags(sheets=tags(sheet=tags(name="May")))
        self.assertIn("its sheets are Data", self.flow(reader("in.xls", PAIR, may)))
        for text, words in [("id,name\n", "is text, such as CSV"), ("<HTML>", "is an HTML page"), ("", "is empty")]:
            self.write("in.xls", text)
            self.refuses(words, reader("in.xls", PAIR))

    def test_the_default_engine_reads_only_xls(self) -> None:
        write_xlsx(self.folder / "in.xlsx", row(1, "a"))
        self.refuses("choose POI", ("ExcelInput", PAIR + tags(file=tags(name="in.xlsx"))))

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

    def test_without_rows_only_listed_fields_get_titles(self) -> None:
        for extension in FORMATS:
            for listed, titles in (PAIR, [["id", "name"]]), ("", []):
                self.flow(grid(PAIR), writer(f"out.{extension}", listed, if_file_exists="new"))
                whole = reader(f"out.{extension}", fields(a="String", b="String"), tags(header="N"))
                self.assertEqual(self.rows(whole), titles)

    def test_limits_are_errors_and_leave_the_old_file(self) -> None:
        self.write("out.xls", "old")
        many = "RowGenerator", tags(limit=65_536) + fields(id="Integer <nullif>1</nullif>")
        self.refuses("at most 65536 rows", many, writer("out.xls", if_file_exists="new"))
        self.refuses("data row 2: field 'name'", grid(PAIR, (1, "a"), (2, "a" * 32_768)), writer("out.xls"))
        self.refuses("is text, such as CSV", grid(PAIR, (1, "a")), writer("out.xls"))
        self.assertEqual(self.read("out.xls"), "old")

    def test_a_formula_that_xls_cannot_hold_is_explained(self) -> None:
        faults = {"IFERROR(A1,0)": "the function IFERROR is known only in xlsx", "Rate*2": "the name 'Rate' needs xlsx",
                  "SUM(A1;A2)": "expected ',' or ')' at ';'", "1+": "at its end", "1 2": "expected an operator",
                  "ROUND(1)": "too few arguments", "PI(1)": "too many arguments", "A70000": "outside the sheet",
                  "May!A1": "the sheet 'May', which the workbook lacks", "(" * 500: "nests too deeply",
                  "1+" * 500 + "1": "too long"}
        for formula, words in faults.items():
            self.refuses(words, grid(PAIR, (1, formula)), writer("out.xls", FORMULA))
        self.assertFalse((self.folder / "out.xls").exists())

    def test_references_follow_pushed_rows(self) -> None:
        shared = '<row><c><f t="shared" si="0" ref="A1:B2">$C1+A$2</f></c></row><row>'
        shared += '<c><f t="shared" si="0"/></c>' * 2
        kept = '&amp;"A2"&amp;LOG10(2)&amp;Other!A2&amp;[1]Data!A2&amp;T[A2]&amp;A2B&amp;SUM(C:C)'
        write_xlsx(self.folder / "out.xlsx", shared + "</row>" + row("=SUM(A1:$B$2,2:3,'data'!A2)" + kept),
                   after='<conditionalFormatting sqref="A1:A3 B2"><cfRule><formula>A3</formula></cfRule>'
                         '</conditionalFormatting>')
        self.flow(grid(PAIR, (1, "A2+Data!A1+Data!A2")), writer("out.xlsx", FORMULA, sheetname="Other"))
        self.flow(grid(PAIR, (1, "a")), writer("out.xlsx", tags(rowWritingMethod="push", startingCell="A2",
                                                                appendOmitHeader="Y"), sheetname="Data"))
        with zipfile.ZipFile(self.folder / "out.xlsx") as book:
            data, other = (book.read(f"xl/{part}.xml").decode() for part in ("data", "worksheets/sheet1"))
        self.assertEqual(re.findall("<f>(.*?)</f>", data + other),
                         ["$C1+A$3", "$C3+A$3", "$C3+B$3", "SUM(A1:$B$3,3:4,'data'!A3)" + kept, "A2+Data!A1+Data!A3"])
        self.assertIn('sqref="A1:A4 B3"><cfRule><formula>A4<', data)

    def test_rows_are_not_pushed_from_under_an_xls_formula(self) -> None:
        self.flow(grid(PAIR, (1, "A1")), writer("out.xls", FORMULA))
        self.refuses("holds formulas", grid(PAIR, (1, "a")), writer("out.xls", tags(rowWritingMethod="push")))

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

    def test_formulas_and_links_mean_the_same_in_both_formats(self) -> None:
        results = {"1+2*3^2-4/8": "f:18.5", "=-2^2+50%": "f:4.5", "(1+2)*-A2": "f:-6", "2-1-1": "f:0",
                   '"é""€"&A2&TRUE': 's:é"€21', "IF(A2<>2,,SUM($A$2:A3, 1e1))": "f:15", "SUM(A:A)": "f:90",
                   "sumproduct((A2:A4>2)*A2:A4)": "f:7", "VLOOKUP(2,'It''s'!A2:B3,2,FALSE)": "s:two",
                   "'It''s'!A3+Sheet1!A2": "f:4", 'SUM(OFFSET(A2,1,0,2))&LEFT("abc")': "s:7a",
                   "COUNT('It''s'!2:3)": "f:2"}
        layout = fields(id="Integer", formula="String", link="String")
        links = ["https://example.com/?a=é", "'Sheet1'!B3"] + [""] * len(results)
        listed = fields(id="Integer", link="String <hyperlinkField>link</hyperlinkField>",
                        formula="String <formula>Y</formula>")
        names = [f"{extension}.{extension}" for extension in FORMATS]
        for name in names:
            self.flow(grid(PAIR, (1, "one"), (2, "two")), writer(name, sheetname="It's"))
            for _ in range(2):
                self.flow(grid(layout, *zip(range(2, 99), results, links)), writer(name, listed))
        self.convert("fods", *names)
        for extension in FORMATS:
            rows = self.sheets(f"{extension}.fods")["Sheet1"][1:]
            self.assertEqual(dict(zip(results, (cells[-1] for cells in rows))), results, extension)
            self.assertRegex(self.read(f"{extension}.fods"),
                             r'(?s)href="https://example.com/\?a=.*href="#\S*Sheet1\S*B3')
