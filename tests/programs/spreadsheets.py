"""Flows with the spreadsheet steps, and workbooks made by hand."""

import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

from .harness import transformation

Step = tuple[str, str]
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def tags(**values: object) -> str:
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in values.items())


def fields(**kinds: str) -> str:
    """Each field is given as its type, which more tags may follow after a blank."""
    parts = [(name, *kind.partition(" ")) for name, kind in kinds.items()]
    return tags(fields="".join(tags(field=tags(name=name, type=kind) + more) for name, kind, _, more in parts))


def chain(*steps: Step) -> str:
    return transformation(**{f"step{number}": step for number, step in enumerate([*steps, ("Dummy", "")])})


def grid(layout: str, *rows: tuple[object, ...]) -> Step:
    lines = "".join(tags(line="".join(tags(item=escape(str(item), {"\r": "&#13;"})) for item in row)) for row in rows)
    return "DataGrid", layout + tags(data=lines)


def reader(name: str, layout: str, more: str = "") -> Step:
    return "ExcelInput", more + layout + tags(file=tags(name=name), header="Y", noempty="Y", spreadsheet_type="POI")


def writer(name: str, more: str = "", kind: str = "TypeExitExcelWriterStep", **file: object) -> Step:
    stem, extension = name.split(".")
    return kind, more + tags(header="Y", file=tags(name=stem, extention=extension, **file))


def row(*cells: object) -> str:
    """A text that starts with = is a formula."""
    def cell(value: object) -> str:
        if not isinstance(value, str):
            return tags(c=tags(v=value))
        return tags(c=tags(f=value[1:])) if value.startswith("=") else f'<c t="inlineStr"><is><t>{value}</t></is></c>'
    return tags(row="".join(map(cell, cells)))


def write_xlsx(path: Path, rows: str, before: str = "", after: str = "") -> None:
    """One sheet, named Data. `before` precedes its root, and `after` follows its rows."""
    def link(kind: str, target: str) -> str:
        return ('<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
                f'<Relationship Id="a" Type="{LINKS}/{kind}" Target="{target}"/></Relationships>')
    content = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", (
            '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/xl/workbook.xml" ContentType="{content}.sheet.main+xml"/>'
            f'<Override PartName="/xl/data.xml" ContentType="{content}.worksheet+xml"/></Types>'))
        archive.writestr("_rels/.rels", link("officeDocument", "xl/workbook.xml"))
        archive.writestr("xl/_rels/workbook.xml.rels", link("worksheet", "data.xml"))
        archive.writestr("xl/workbook.xml", f'<x:workbook xmlns:x="{MAIN}" xmlns:r="{LINKS}"><x:sheets>'
                                            '<x:sheet name="Data" sheetId="1" r:id="a"/></x:sheets></x:workbook>')
        archive.writestr("xl/data.xml", f'{before}<worksheet xmlns="{MAIN}">{tags(sheetData=rows)}{after}</worksheet>')
