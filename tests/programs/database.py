"""Runs flows against real servers, which start on loopback when first used and stop with the test module."""

import json
import unittest
from typing import Any
from xml.sax.saxutils import escape

from runner.databases import Server, Servers

from .harness import ProgramTest, transformation

SERVERS = Servers()
KINDS = ("postgresql", "mariadb", "sqlite")
Step = tuple[str, str]


def tags(**values: object) -> str:
    return "".join(f"<{tag}>{escape(str(value))}</{tag}>" for tag, value in values.items())


def on_database(kind: str, more: str = "", **options: object) -> Step:
    """A step on the connection "db". `more` is XML that goes in as it is."""
    return kind, tags(connection="db", **options) + more


def grid(fields: str, rows: list[list[Any]]) -> Step:
    """A Data grid with fields such as "id Integer, name String"."""
    listed = "".join(f"<field>{tags(name=name, type=kind)}</field>" for name, kind in map(str.split, fields.split(",")))
    lines = "".join(f"<line>{''.join(tags(item='' if v is None else v) for v in row)}</line>" for row in rows)
    return "DataGrid", f"<fields>{listed}</fields><data>{lines}</data>"


class DatabaseTest(ProgramTest):
    @classmethod
    def setUpClass(cls) -> None:
        unittest.addModuleCleanup(SERVERS.close)

    def use(self, kind: str, script: str = "", own_server: Server | None = None) -> None:
        """Make an empty database the one that `sql` and the connection "db" reach, and run the script in it."""
        if own_server:
            self.addCleanup(own_server.stop)
        self.server = own_server or SERVERS.get(kind)
        self.database = self.server.create()
        given = self.server.variables(self.database)
        self.definition = {"type": kind.upper(), "access": "Native", "server": given["DB_HOST"],
                           "port": given["DB_PORT"], "database": self.database, "username": given["DB_USER"],
                           "password": given["DB_PASSWORD"]}
        self.attributes = {"SUPPORTS_BOOLEAN_DATA_TYPE": "Y", "SUPPORTS_TIMESTAMP_DATA_TYPE": "Y"}
        self.sql(script)

    def sql(self, script: str) -> list[str]:
        """The rows, with | between the values. For SQLite, each statement ends a line."""
        return self.server.sql(self.database, script + ";\n").splitlines() if script else []

    def connection(self) -> str:
        listed = "".join(f"<attribute>{tags(code=k, attribute=v)}</attribute>" for k, v in self.attributes.items())
        return f"<connection>{tags(name='db', **self.definition)}<attributes>{listed}</attributes></connection>"

    def write_flow(self, steps: dict[str, Step], info: str = "", rejects: str = "", name: str = "main.ktr") -> str:
        """Write a chain of steps, of which the one named by `rejects` has an error hop. Return pan's argument."""
        xml = transformation(**steps).replace("</info>", f"{info}</info>{self.connection()}")
        xml = xml.replace("</step>", "<GUI><draw>Y</draw></GUI></step>")
        if rejects:
            error = tags(source_step=rejects, target_step="rejected", is_enabled="Y", descriptions_valuename="reason")
            xml = xml.replace("</order>", f"<hop><from>{rejects}</from><to>rejected</to><enabled>Y</enabled></hop>"
                              "</order><step><name>rejected</name><type>Dummy</type></step>"
                              f"<step_error_handling><error>{error}</error></step_error_handling>")
        self.write(name, xml)
        return f"-file={name}"

    def run_flow(self, steps: dict[str, Step], info: str = "", rejects: str = "", code: int = 0) -> str:
        """Run such a chain, and return its log."""
        return self.pan(self.write_flow(steps, info, rejects), "--capture=rows.json", code=code)

    def rows(self, step: str) -> list[list[Any]]:
        """What the step wrote in the last `run_flow`."""
        return list(json.loads(self.read("rows.json"))["steps"].get(step, {}).get("rows", []))
