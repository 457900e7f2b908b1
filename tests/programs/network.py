"""What the tests of the network steps and entries share. Every server is one that the test starts on loopback."""

import csv
import socket
import subprocess
import threading
from pathlib import Path
from typing import Mapping

from .database import tags
from .harness import ProgramTest, step, transformation
from .network_servers import PASSWORD
from .proxy import Proxy
from .test_kitchen import Entry, job


def items(path: str, *entries: Mapping[str, object]) -> str:
    """A list such as "headers/header"."""
    outer, inner = path.split("/")
    return f"<{outer}>" + "".join(f"<{inner}>{tags(**entry)}</{inner}>" for entry in entries) + f"</{outer}>"


def table(**columns: list[str]) -> Entry:
    lines = "".join("<line>" + "".join(tags(item=value) for value in row) + "</line>" for row in zip(*columns.values()))
    lines = lines.replace("\r", "&#13;")
    return "DataGrid", items("fields/field", *({"name": name, "type": "String"} for name in columns)) + (
        f"<data>{lines}</data>")


def saving(name: str) -> Entry:
    return "TextFileOutput", (tags(separator=",", enclosure='"', enclosure_forced="Y", header="Y", format="UNIX",
                                   encoding="UTF-8") + f"<file>{tags(name=name)}</file>")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class NetworkTest(ProgramTest):
    def spawn(self, *command: object) -> "subprocess.Popen[str]":
        process = self.enterContext(subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE,
                                                     encoding="utf-8"))
        self.addCleanup(process.kill)
        return process

    def serve(self, *arguments: object) -> int:
        """Start one of network_servers.py, and return its port."""
        process = self.spawn("/usr/bin/python3", "-I", "-W", "ignore", Path(__file__).with_name("network_servers.py"),
                             *arguments)
        assert process.stdout
        return int(process.stdout.readline())

    def proxy(self, target_port: int, needs_login: bool = True) -> Proxy:
        proxy = self.enterContext(Proxy(target_port, needs_login))
        threading.Thread(target=proxy.serve_forever, args=(0.01,)).start()
        self.addCleanup(proxy.shutdown)
        return proxy

    def certificate(self) -> Path:
        """A key and a certificate for localhost in one file."""
        path = self.folder / "localhost.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost", "-keyout", path,
                        "-out", path], check=True, capture_output=True)
        return path

    def logged(self, program: str, file: str, code: int) -> str:
        log = self.finish(self.start(program, f"-file={file}", "-level=Debug"), code)
        self.assertNotIn(PASSWORD, log)
        return log

    def write_flow(self, source: Entry, tested: Entry, has_error_hop: bool = False) -> None:
        flow = transformation(source=source, tested=tested, save=saving("rows"))
        if has_error_hop:
            hop = tags(**{"from": "tested", "to": "reject", "enabled": "Y"})
            error = tags(source_step="tested", target_step="reject", is_enabled="Y", descriptions_valuename="why")
            flow = flow.replace("</order>", f"<hop>{hop}</hop></order>{step('reject', *saving('rejected'))}"
                                f"<step_error_handling><error>{error}</error></step_error_handling>")
        self.write("main.ktr", flow)

    def run_step(self, source: Entry, tested: Entry, code: int = 0, has_error_hop: bool = False) -> str:
        self.write_flow(source, tested, has_error_hop)
        return self.logged("pan", "main.ktr", code)

    def write_job(self, *entries: Entry) -> None:
        named = {f"e{place}": entry for place, entry in enumerate(entries)}
        hops = "".join(f" e{place - 1}>e{place}" for place in range(1, len(entries)))
        self.write("main.kjb", job("START-e0" + hops, "", **named))

    def run_entries(self, *entries: Entry, code: int = 0) -> str:
        self.write_job(*entries)
        return self.logged("kitchen", "main.kjb", code)

    def giving_rows(self, **columns: list[str]) -> Entry:
        self.write("rows.ktr", transformation(source=table(**columns), keep=("RowsToResult", "")))
        return "TRANS", tags(filename="rows.ktr")

    def column(self, field: str, file: str = "rows") -> list[str]:
        with open(self.folder / file, newline="", encoding="utf-8") as rows:
            return [row[field].strip() for row in csv.DictReader(rows)]

    def tree(self, folder: str) -> dict[str, bytes]:
        root = self.folder / folder
        return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}
