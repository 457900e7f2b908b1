"""A served warehouse, and two clients of its console: plain HTTP, and Chromium through WebDriver."""

import http.client
import json
import os
import re
import subprocess
from dataclasses import dataclass
from email.message import Message
from typing import Any

from .harness import PATIENCE, ROOT, ProgramTest, chromium_flags
from .scheduler import Site, wait_until

EXAMPLE = ROOT / "examples/warehouse"


def read_until(process: "subprocess.Popen[str]", pattern: str) -> str:
    """The pattern's group, from the next line of output that has it."""
    assert process.stdout
    lines = []
    for line in process.stdout:
        if found := re.search(pattern, line):
            return found[1]
        lines.append(line)
    raise AssertionError(f"no {pattern} in: {''.join(lines)}")


@dataclass
class Reply:
    status: int
    headers: Message
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Client:
    def __init__(self, port: int, **headers: str) -> None:
        self.port = port
        self.headers = {"Content-Type": "application/json", **headers}

    def send(self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None) -> Reply:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body,
                               self.headers | (headers or {}))
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def call(self, method: str, path: str, body: Any = None) -> Any:
        reply = self.send(method, path, body)
        if reply.status != 200:
            raise AssertionError(f"{method} {path}: {reply.status} {reply.body!r}")
        return reply.json()

    def get(self, path: str) -> Any:
        return self.call("GET", f"/api/{path}")

    def post(self, path: str, **fields: Any) -> Any:
        return self.call("POST", f"/api/{path}", fields)

    def log_in(self, user: str, password: str) -> Reply:
        reply = self.send("POST", "/api/login", {"user": user, "password": password})
        if reply.status == 200:
            self.headers["Cookie"] = reply.headers["Set-Cookie"].split(";")[0]
            self.headers["X-CSRF-Token"] = reply.json()["csrf_token"]
        return reply

    def wait_for(self, job: str, date: str, status: str = "Done") -> None:
        view = f"status?job={job}&from={date}&to={date}"
        wait_until(lambda: [row["JobStatus"] for row in self.get(view)] == [status], pause=0.1)


class ConsoleTest(ProgramTest):
    """The example's jobs, with the operator olga, whose token `api` uses."""

    def setUp(self) -> None:
        super().setUp()
        self.site = Site(self, ".", self.make_database(), SERVER="one", CONSOLE=0)
        self.environment = self.site.environment
        subprocess.run(["cp", "-r", EXAMPLE / "APP", self.folder], check=True)
        self.etlauto("apply", str(EXAMPLE / "definitions.yaml"))
        self.password = self.etlauto("add-user", "olga", "operator")
        self.token = self.etlauto("add-token", "olga", "tests")
        self.server = self.start("etlauto", "serve")
        self.port = int(read_until(self.server, r"Console: http://127\.0\.0\.1:(\d+)/"))
        self.api = Client(self.port, Authorization=f"Bearer {self.token}")

    def make_database(self) -> str:
        """The repository's database in PostgreSQL, or empty for SQLite."""
        return ""

    def etlauto(self, *arguments: str, code: int = 0, stdin: str = "") -> str:
        return self.site.command(*arguments, code=code, stdin=stdin).strip()

    def deliver(self, source: str, date: str) -> None:
        subprocess.run([EXAMPLE / "deliver", self.folder, source, date.replace("-", "")], check=True)


class Browser:
    """Finds elements by XPath, waiting for them to appear."""

    def __init__(self, test: ProgramTest) -> None:
        driver = test.enterContext(subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True,
                                                    env=os.environ | {"TMPDIR": str(test.folder)}))
        test.addCleanup(driver.terminate)
        self.driver = Client(int(read_until(driver, r"successfully on port (\d+)")))
        wanted = {"goog:chromeOptions": {"args": chromium_flags(test.folder)}, "goog:loggingPrefs": {"browser": "ALL"},
                  "timeouts": {"implicit": PATIENCE * 500}}
        opened = self.driver.call("POST", "/session", {"capabilities": {"alwaysMatch": wanted}})
        self.session = f"/session/{opened['value']['sessionId']}"
        test.addCleanup(self.driver.call, "DELETE", self.session)

    def command(self, path: str, **fields: Any) -> Any:
        return self.driver.call("POST", f"{self.session}/{path}", fields)["value"]

    def find(self, xpath: str) -> dict[str, str]:
        return dict(self.command("element", using="xpath", value=xpath))

    def act(self, xpath: str, action: str, **fields: Any) -> None:
        def attempt() -> bool:
            element, = self.find(xpath).values()
            reply = self.driver.send("POST", f"{self.session}/element/{element}/{action}", fields)
            if reply.status != 200 and b"stale element" not in reply.body:  # The page may redraw it meanwhile.
                raise AssertionError(f"{action} {xpath}: {reply.body!r}")
            return reply.status == 200
        wait_until(attempt)

    def click(self, label: str, within: str = "") -> None:
        self.act(f"{within}//*[self::a or self::button][normalize-space()='{label}']", "click")

    def type(self, xpath: str, text: str) -> None:
        self.act(xpath, "clear")
        self.act(xpath, "value", text=text)

    def see(self, text: str, within: str = "//body") -> None:
        self.find(f'{within}[contains(., "{text}")]')

    def evaluate(self, expression: str) -> Any:
        return self.command("execute/sync", script=f"return {expression}", args=[])

    def complaints(self) -> list[str]:
        """Script errors and breaches of the page's policy since the last call."""
        return [entry["message"] for entry in self.command("se/log", type="browser")
                if entry["level"] == "SEVERE" and entry["source"] != "network"]
