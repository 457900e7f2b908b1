"""Breaks each write, rename, spill and commit of a run in turn, and kills it there."""

import gzip
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import count

from programs.harness import BIN, ProgramTest, transformation

SHIM = BIN.parent / "tests/fault_shim.so"
OLD = {"plain": b"old\n", "packed.gz": b"old\n", "log": b"old\n"}


def numbers(rows: int) -> dict[str, tuple[str, str]]:
    return {"make": ("RowGenerator", f"<limit>{rows}</limit>"), "count": ("Sequence", "<valuename>n</valuename>")}


def writer(name: str, file_options: str = "", options: str = "") -> tuple[str, str]:
    return "TextFileOutput", (f"<header>N</header><format>UNIX</format>{options}"
                              f"<file><name>out/{name}</name>{file_options}</file>")


class Faults(ProgramTest):
    def each_fault(self, kind: str | int) -> Iterator[tuple[int, str]]:
        """Runs main.ktr with the fault at each call in turn, until one comes too late. Gives exit code and log."""
        for call in count(1):
            self.reset()
            clean = dict(self.environment)
            self.environment |= {"LD_PRELOAD": str(SHIM), "FAULT_AT": str(call), "FAULT_KIND": str(kind)}
            process = self.launch()
            self.environment = clean
            log = process.communicate()[0]
            if "fault injected" not in log:
                self.assertEqual(process.returncode, 0, log)
                self.assertGreater(call, 8)
                return
            yield process.returncode, f"call {call}: {log}"

    def launch(self) -> "subprocess.Popen[str]":
        return self.start("pan", "-file=main.ktr", "--memory=200K")

    def reset(self) -> None:
        raise NotImplementedError


class FileFaults(Faults):
    def setUp(self) -> None:
        super().setUp()
        self.prepare(12_000)

    def prepare(self, rows: int) -> None:
        self.environment["SAMOVAR_VAR_java.io.tmpdir"] = str(self.folder / "spill")
        self.write("main.ktr", transformation(
            **numbers(rows), sort=("SortRows", "<fields><field><name>n</name></field></fields>"),
            plain=writer("plain"), new=writer("new"),
            packed=writer("packed", options="<compression>GZip</compression>"),
            few=("FilterRows", "<condition>n = 1</condition>"), log=writer("log", "<append>Y</append>")))
        text = "".join(f"{n}\n" for n in range(rows, 0, -1)).encode()
        self.whole = {"plain": text, "new": text, "packed.gz": text, "log": b"old\n1\n"}

    def reset(self) -> None:
        for folder in self.folder / "out", self.folder / "spill":
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        for name, content in OLD.items():
            (self.folder / "out" / name).write_bytes(content)

    def outputs(self) -> dict[str, bytes]:
        self.assertEqual(list((self.folder / "spill").iterdir()), [])
        found = {file.name: file.read_bytes() for file in (self.folder / "out").iterdir()}
        return {name: gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data for name, data in found.items()}

    def assert_all_or_nothing(self, code: int, log: str) -> None:
        """Another way to publish may get round a fault, and a signal may come too late; then the result is whole."""
        self.assertNotEqual(code, -signal.SIGKILL, f"it hung at {log}")
        self.assertTrue(self.outputs() == (self.whole if code == 0 else OLD), log)

    def assert_recovers_from_a_kill(self, log: str) -> None:
        left = self.outputs()
        for name in self.whole:
            self.assertTrue(left.get(name) in (OLD.get(name), self.whole[name]), f"{name} is partial after {log}")
        self.finish(self.launch())
        self.assertTrue(self.outputs() == {**self.whole, "log": left["log"] + b"1\n"}, log)

    def test_a_full_disk_at_each_call(self) -> None:
        for kind in "once", "lasting":
            logs = ""
            for code, log in self.each_fault(kind):
                self.assert_all_or_nothing(code, log)
                self.assertTrue(code == 0 or "No space left on device" in log, log)
                logs += log
            for place in "a spill file", "out/plain", "out/new", "out/packed.gz", "out/log":
                self.assertRegex(logs, f"cannot write \\S*{place}")

    def test_sigterm_at_each_call(self) -> None:
        for code, log in self.each_fault(int(signal.SIGTERM)):
            self.assertIn(code, (0, 128 + signal.SIGTERM), log)
            self.assert_all_or_nothing(code, log)

    def test_sigkill_at_each_call(self) -> None:
        for code, log in self.each_fault(int(signal.SIGKILL)):
            self.assertEqual(code, -signal.SIGKILL)
            self.assert_recovers_from_a_kill(log)

    def test_signals_at_seeded_moments(self) -> None:
        self.prepare(200_000)
        moments = random.Random(8)
        for turn in range(12):
            self.reset()
            process = self.launch()
            time.sleep(moments.uniform(0, 0.08))
            process.send_signal(signal.SIGKILL if turn % 2 else signal.SIGTERM)
            log = process.communicate()[0]
            if turn % 2:
                self.assert_recovers_from_a_kill(log)
            else:
                self.assert_all_or_nothing(process.returncode, log)


class InPlaceFaults(Faults):
    """An append, and the overwrite of a file with a second hard link, each take several writes and no rename."""

    NEW = "".join(f"{n}\n" for n in range(1, 60_001)).encode()

    def setUp(self) -> None:
        super().setUp()
        self.out = self.folder / "out"
        self.write("main.ktr", transformation(
            **numbers(60_000), log=writer("log", "<append>Y</append>"), linked=writer("linked")))
        for name in "log", "linked":
            self.write(f"read-{name}.ktr", transformation(
                read=("CsvInput", f"<filename>out/{name}</filename><separator>,</separator><fields><field>"
                                  "<name>n</name></field></fields>"), copy=writer(f"../{name}-as-read")))

    def reset(self) -> None:
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()
        (self.out / "log").write_bytes(b"old\n")
        (self.out / "linked").write_bytes(b"old\n")
        (self.out / "twin").hardlink_to(self.out / "linked")

    def each_partial_file(self) -> Iterator[str]:
        """Kills the run at each call, and names the files that this leaves neither old nor whole."""
        found = set()
        for _ in self.each_fault(int(signal.SIGKILL)):
            for name, whole in ("log", b"old\n" + self.NEW), ("linked", self.NEW):
                if (self.out / name).read_bytes() not in (b"old\n", whole):
                    found.add(name)
                    yield name
        self.assertTrue(found)

    def test_a_reader_gets_the_file_old_or_whole(self) -> None:
        for name in self.each_partial_file():
            self.pan(f"-file=read-{name}.ktr")
            self.assertTrue((self.folder / f"{name}-as-read").read_bytes() == (b"old\n" if name == "log" else self.NEW))

    def test_a_rerun_gives_the_right_result(self) -> None:
        for _ in self.each_partial_file():
            appends = 2 if (self.out / "log").read_bytes() == b"old\n" + self.NEW else 1
            self.finish(self.launch())
            self.assertTrue({file.name: file.read_bytes() for file in self.out.iterdir()} ==
                            {"log": b"old\n" + self.NEW * appends, "linked": self.NEW, "twin": self.NEW})

    def test_what_was_written_after_the_kill_stays(self) -> None:
        for name in self.each_partial_file():
            changed = (self.out / name).read_bytes() + b"by hand\n"
            (self.out / name).write_bytes(changed)
            self.pan(f"-file=read-{name}.ktr")
            self.assertTrue((self.out / name).read_bytes() == changed)


class CommitFaults(Faults):
    def reset(self) -> None:
        for file in self.folder.glob("db*"):
            file.unlink()
        with closing(sqlite3.connect(self.folder / "db")) as database:
            database.execute("CREATE TABLE t (n INTEGER)")

    def test_each_write_of_each_commit(self) -> None:
        load = "TableOutput", "<connection>db</connection><table>t</table><commit>10</commit>"
        connection = "<connection><name>db</name><type>SQLITE</type><database>db</database></connection>"
        self.write("main.ktr", transformation(**numbers(30), load=load).replace("<order>", connection + "<order>"))
        sizes = set()
        for code, log in self.each_fault("once"):
            with closing(sqlite3.connect(self.folder / "db")) as database:
                rows = [n for n, in database.execute("SELECT n FROM t")]
            self.assertEqual(rows, list(range(1, len(rows) + 1)), log)
            self.assertEqual(code == 0, len(rows) == 30, log)
            self.assertTrue(code == 0 or f"{len(rows)} rows" in log, log)
            sizes.add(len(rows))
        self.assertEqual(sizes - {30}, {0, 10, 20})
