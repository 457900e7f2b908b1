"""Runs the built programs in a scratch folder, with nothing of the caller's environment but PATH and the
sanitizers' options."""

import os
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("SAMOVAR_BIN", ROOT / "build/bin"))
PATIENCE = 60  # seconds


def step(name: str, kind: str, options: str = "") -> str:
    return f"<step><name>{name}</name><type>{kind}</type>{options}</step>"


def transformation(**steps: tuple[str, str]) -> str:
    """A chain of steps, each given as name=(type, options)."""
    names = list(steps)
    hops = "".join(f"<hop><from>{a}</from><to>{b}</to><enabled>Y</enabled></hop>" for a, b in zip(names, names[1:]))
    body = "".join(step(name, *definition) for name, definition in steps.items())
    return f"<transformation><info><name>main</name></info><order>{hops}</order>{body}</transformation>"


def chromium_flags(folder: Path) -> list[str]:
    return ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
            "--disable-component-update", "--disable-sync", f"--user-data-dir={folder}/profile",
            "--window-size=1280,900", *(["--no-sandbox"] if os.geteuid() == 0 else [])]


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.environment = {"PATH": os.environ["PATH"], "KETTLE_HOME": str(self.folder / "home")}
        self.environment |= {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def start(self, program: str, *arguments: str, **options: Any) -> "subprocess.Popen[str]":
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
        process = self.enterContext(subprocess.Popen([BIN / program, *arguments], cwd=self.folder,
                                                     env=self.environment, encoding="utf-8", **options))
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        self.addCleanup(process.kill)
        return process

    def finish(self, process: "subprocess.Popen[str]", code: int = 0) -> str:
        """Wait for the process to end with that code, and return its log."""
        log = process.communicate()[0]
        self.assertEqual(process.returncode, code, log)
        return log

    def pan(self, *arguments: str, code: int = 0) -> str:
        return self.finish(self.start("pan", *arguments), code)
