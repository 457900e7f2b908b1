"""The JSON, XML and YAML steps as a user's file holds them, for their tests and their benchmark."""

import json
from typing import Any

from programs.database import Step, tags
from programs.harness import ProgramTest, transformation


def reader(kind: str, paths: dict[str, str], file: str = "in", **options: object) -> Step:
    """`paths` gives the path of each field, which is named as "id Integer" or, for a String, "name"."""
    fields = ""
    for field, path in paths.items():
        name, _, type_name = field.partition(" ")
        fields += f"<field>{tags(name=name, type=type_name, path=path, xpath=path, repeat='N')}</field>"
    options.setdefault("ignoreMissingPath", "Y")
    return kind, f"<file>{tags(name=file)}</file><fields>{fields}</fields>" + tags(**options)


def xml_events(file: str = "in") -> Step:
    return "XMLInputStream", tags(filename=file, includeXmlPathField="Y", includeXmlDataValueField="Y")


class DocumentTest(ProgramTest):
    def run_steps(self, *steps: Step, code: int = 0, arguments: tuple[str, ...] = ()) -> str:
        self.write("main.ktr", transformation(**{f"step{number}": step for number, step in enumerate(steps)},
                                              end=("Dummy", "")))
        return self.pan("-file=main.ktr", *arguments, code=code)

    def rows(self, *steps: Step) -> list[list[Any]]:
        """What the last step wrote."""
        self.run_steps(*steps, arguments=("--capture=rows.json",))
        return list(json.loads(self.read("rows.json"))["steps"].get(f"step{len(steps) - 1}", {}).get("rows", []))

    def assert_fails(self, message: str, *steps: Step, code: int = 1) -> None:
        log = self.run_steps(*steps, code=code)
        self.assertIn(message, log)
        self.assertNotRegex(log, r"(?m)^(?!\d{4}/).", "a library printed something")
