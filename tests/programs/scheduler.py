"""A site of etlauto in a scratch folder, for the tests and the benchmarks."""

import sqlite3
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from .database import SERVERS
from .harness import BIN, PATIENCE, ProgramTest


def wait_until(condition: Callable[[], object], pause: float = 0.01) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came true")
        time.sleep(pause)


def is_alive(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class Site:
    """One server's folders. All jobs are in the system DWH. With `database`, the repository is in PostgreSQL."""

    def __init__(self, test: ProgramTest, name: str = "one", database: str = "", **variables: object) -> None:
        self.test, self.home, self.database = test, test.folder / name, database
        variables = {"HOME": self.home, "SERVER": name, "CONSOLE": "off", **variables}
        if database:
            port = SERVERS.get("postgresql").port
            variables["REPOSITORY"] = f"postgresql://etl:s3%27cret@127.0.0.1:{port}/{database}"
        self.environment = test.environment | {f"AUTO_{key}": str(value) for key, value in variables.items()}
        self.command("init")

    def command(self, *words: object, code: int = 0, stdin: str = "") -> str:
        done = subprocess.run([BIN / "etlauto", *map(str, words)], env=self.environment, encoding="utf-8",
                              input=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=PATIENCE)
        self.test.assertEqual(done.returncode, code, done.stdout)
        return done.stdout

    def define(self, *jobs: str, top: str = "") -> None:
        (self.home / "etc/jobs.yaml").write_text(f"systems: [DWH]\n{top}\njobs:\n" + "".join(f"- {j}\n" for j in jobs))
        self.command("apply", self.home / "etc/jobs.yaml")

    def script(self, job: str, text: str, ending: str = "0200.sh") -> None:
        folder = self.home / "APP/DWH" / job / "bin"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / (job.lower() + ending)).write_text(text)

    def serve(self) -> "subprocess.Popen[str]":
        """Start a server, and wait until it is up."""
        process = self.test.enterContext(subprocess.Popen([BIN / "etlauto", "serve"], env=self.environment,
                                                          stderr=subprocess.PIPE, encoding="utf-8"))
        self.test.addCleanup(process.kill)
        assert process.stderr
        self.test.assertIn("is up", process.stderr.readline())
        return process

    def deliver(self, control: str, **files: str) -> None:
        for name, text in files.items():
            (self.home / "DATA/receive" / name).write_text(text)
        (self.home / "DATA/receive" / control).write_text("".join(f"{n} {len(text)}\n" for n, text in files.items()))

    def sql(self, query: str) -> list[str]:
        """The rows, with | between the values."""
        if self.database:
            return SERVERS.get("postgresql").sql(self.database, query).splitlines()
        with closing(sqlite3.connect(self.home / "etc/ETL.db", timeout=PATIENCE)) as connection, connection:
            return ["|".join(map(str, row)) for row in connection.execute(query)]

    def wait_for(self, job: str, status: str) -> None:
        wait_until(lambda: self.sql(f"SELECT Last_JobStatus FROM ETL_Job WHERE ETL_Job = '{job}'") == [status])

    def files(self, folder: str) -> list[Path]:
        return sorted(path for path in (self.home / "DATA" / folder).rglob("*") if path.is_file())
