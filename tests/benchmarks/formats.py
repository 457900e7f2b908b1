"""Times the readers and writers of structured formats. From tests/: python3 -m benchmarks.formats [rows]"""

import os
import sys
import time

from programs import spreadsheets
from programs.database import Step, tags
from programs.documents import DocumentTest, reader, xml_events
from programs.harness import transformation

FIELDS = {"id": "Integer", "name": "String", "price": "Number"}


def paths(start: str) -> dict[str, str]:
    return {f"{name} {kind}": start + name for name, kind in FIELDS.items()}


class Benchmark(DocumentTest):
    def measure(self, name: str, rows: int, *steps: Step) -> None:
        """Time a chain of steps, of which the last must write `rows` rows."""
        chain = {f"step{number}": step for number, step in enumerate(steps)}
        self.write("main.ktr", transformation(**chain, end=("Dummy", "")))
        start = time.perf_counter()
        process = self.start("pan", "-file=main.ktr")
        usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - start
        self.assertRegex(self.finish(process), rf"end\.0 .*R={rows},")
        processor = usage.ru_utime + usage.ru_stime
        print(f"| {name} | {seconds:.2f} | {processor:.2f} | {usage.ru_maxrss >> 10} |", flush=True)

    def measure_all(self, rows: int) -> None:
        with open(self.folder / "in.csv", "w") as csv_file, open(self.folder / "in.yaml", "w") as yaml_file:
            for n in range(rows):
                csv_file.write(f"{n},item {n} & co,{n % 997}.25\n")
                yaml_file.write(f"---\nid: {n}\nname: item {n} & co\nprice: {n % 997}.25\n")
        fields = "".join(f"<field>{tags(name=n, element=n, type=k)}</field>" for n, k in FIELDS.items())
        fields = f"<fields>{fields}</fields>"
        csv = "CsvInput", tags(filename="in.csv", separator=",", header="N") + fields
        xml = fields + tags(xml_main_element="all", xml_repeat_element="row", valueName="xml")
        self.write("row.xsd", '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="row"/></schema>')
        self.write("row.xsl", '<p xsl:version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">'
                   '<xsl:value-of select="row/name"/></p>')

        print("| Step | Seconds | CPU seconds | MB |\n|---|---|---|---|")
        self.measure("JSON output", rows, csv,
                     ("JsonOutput", fields + tags(operation_type="writetofile", nrRowsInBloc=0)
                      + "<file><name>json</name></file>"))
        self.measure("JSON input", rows, reader("JsonInput", paths("$[*]."), "json"))
        self.measure("XML output", rows, csv, ("XMLOutput", xml + "<file><name>xml</name></file>"))
        self.measure("Get data from XML", rows, reader("getXMLData", paths(""), "xml", loopxpath="/all/row"))
        self.measure("Get data from XML, whole", rows, reader("getXMLData", paths(""), "xml", loopxpath="//row"))
        self.measure("XML input stream", 14 * rows + 5, xml_events("xml"))
        self.measure("Add XML", rows, csv, ("AddXML", xml))
        self.measure("Add XML, XSD validator", rows, csv, ("AddXML", xml),
                     ("XSDValidator", tags(xmlstream="xml", xdsfilename="row.xsd", resultfieldname="ok")))
        self.measure("Add XML, XSL transformation", rows, csv, ("AddXML", xml),
                     ("XSLT", tags(fieldname="xml", xslfilename="row.xsl", resultfieldname="out")))
        self.measure("YAML input", rows, reader("YamlInput", paths(""), "in.yaml"))
        for book, count in (("book.xlsx", min(rows, 1_000_000)), ("book.xls", min(rows, 65_000))):
            first = "SampleRows", tags(linesrange=f"1..{count}")
            for kind in ("ExcelOutput", "TypeExitExcelWriterStep"):
                self.measure(f"{kind}, {count} rows of {book}", count, csv, first,
                             spreadsheets.writer(book, fields, kind, if_file_exists="new"))
            self.measure(f"ExcelInput, {count} rows of {book}", count, spreadsheets.reader(book, fields))


if __name__ == "__main__":
    benchmark = Benchmark()
    benchmark.setUp()
    try:
        benchmark.measure_all(int(sys.argv[1]) if sys.argv[1:] else 300_000)
    finally:
        benchmark.doCleanups()
