"""The console's JSON API: who gets in, what they may do, and bad input."""

import http.client
import os
import socket
import ssl
import subprocess
import time
import unittest
from contextlib import closing
from datetime import date
from pathlib import Path

from .console import EXAMPLE, Client, ConsoleTest, read_until
from .database import SERVERS
from .harness import BIN, ROOT, ProgramTest
from .scheduler import wait_until

DAY = "2024-03-01"
VIEWS = ["session", "servers", "jobs", "links", "status", "runs", "files", "why?job=STG.ORDERS", "events", "audit",
         "steps?job=STG.ORDERS&session=1", "definitions"]
CHANGES = ["run", "force", "rerun", "backfill", "cancel", "reset", "enable", "disable", "definitions",
           "definitions/preview", "events/acknowledge", "events/close"]


class Access(ConsoleTest):
    def test_strangers_get_only_the_page(self) -> None:
        for stranger in (Client(self.port), Client(self.port, Authorization="Bearer etl_wrong"),
                         Client(self.port, Authorization="Bearer "), Client(self.port, Cookie=f"etlauto{self.port}=x")):
            for view in [*VIEWS, "log", "report", "absent"]:
                self.assertEqual(stranger.send("GET", f"/api/{view}").status, 401, view)
            for change in CHANGES:
                self.assertEqual(stranger.send("POST", f"/api/{change}", {}).status, 401, change)
        page = Client(self.port).send("GET", "/")
        self.assertIn("default-src 'none'", page.headers["Content-Security-Policy"])
        self.assertEqual(page.headers["X-Content-Type-Options"], "nosniff")
        for path in "/../etc/ETL.db", "/%2e%2e/etc/ETL.db", "/etc/ETL.db", "/tsconfig.json":
            self.assertEqual(self.api.send("GET", path).status, 404, path)

    def test_a_viewer_sees_all_and_changes_nothing(self) -> None:
        self.assertEqual(self.etlauto("add-user", "vera", "viewer", "--stdin", stdin="pass phrase é\n"), "")
        by_token = Client(self.port, Authorization="Bearer " + self.etlauto("add-token", "vera", "wall"))
        by_cookie = Client(self.port)
        self.assertEqual(by_cookie.log_in("vera", "pass phrase é").json()["role"], "viewer")
        for viewer in by_token, by_cookie:
            for view in VIEWS:
                viewer.get(view)
            for change in CHANGES:
                reply = viewer.send("POST", f"/api/{change}", {"job": "STG.ORDERS"})
                self.assertEqual((reply.status, reply.json()), (403, {"error": "Only an operator may do that"}))
        self.etlauto("set-role", "vera", "operator")
        by_cookie.post("disable", job="STG.ORDERS")
        self.assertEqual([self.api.get("audit")[0][name] for name in ("UserName", "Action")], ["vera", "disable"])

    def test_a_cookie_alone_changes_nothing(self) -> None:
        client, other = Client(self.port), Client(self.port)
        self.assertIn("HttpOnly; SameSite=Strict", client.log_in("olga", self.password).headers["Set-Cookie"])
        other.log_in("olga", self.password)
        body = {"job": "STG.ORDERS"}
        for token in "", "wrong", other.headers["X-CSRF-Token"]:
            self.assertEqual(client.send("POST", "/api/disable", body, {"X-CSRF-Token": token}).status, 403)
        for kind in "text/plain", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x":
            self.assertEqual(client.send("POST", "/api/login", None, {"Content-Type": kind}).status, 415)
        self.assertEqual(client.send("GET", "/api/disable?job=STG.ORDERS").status, 404)
        self.assertEqual(client.send("OPTIONS", "/api/disable").status, 405)
        self.assertEqual({job["Enable"] for job in client.get("jobs")}, {"1"})

    def test_sessions_and_tokens_end(self) -> None:
        leaving, staying = Client(self.port), Client(self.port)
        for client in leaving, staying:
            client.log_in("olga", self.password)
        leaving.post("logout")
        self.assertEqual([client.send("GET", "/api/jobs").status for client in (leaving, staying)], [401, 200])
        password = self.etlauto("set-password", "olga")
        self.assertEqual(staying.send("GET", "/api/jobs").status, 401)
        self.assertEqual([staying.log_in("olga", tried).status for tried in (self.password, password)], [401, 200])

        ends = {"expired": lambda: self.site.sql("UPDATE ETL_Token SET ExpireTime = 1 WHERE TokenName = 'expired'"),
                "revoked": lambda: self.etlauto("remove-token", "olga", "revoked"),
                "orphaned": lambda: self.etlauto("remove-user", "olga")}
        for name, end in ends.items():
            client = Client(self.port, Authorization="Bearer " + self.etlauto("add-token", "olga", name))
            client.get("jobs")
            end()  # type: ignore[no-untyped-call]
            self.assertEqual(client.send("GET", "/api/jobs").status, 401, name)
        self.etlauto("add-user", "olga", "operator")
        self.assertEqual([client.send("GET", "/api/jobs").status for client in (staying, self.api)], [401, 401])

    def test_no_secret_is_kept(self) -> None:
        client = Client(self.port)
        client.log_in(self.password, "olga")
        client.log_in("olga", self.password)
        kept = b"".join(file.read_bytes() for file in self.folder.rglob("*") if file.is_file())
        self.assertIn(b"$argon2id$", kept)
        for secret in self.password, self.token, client.headers["Cookie"].split("=")[1]:
            self.assertNotIn(secret.encode(), kept)

    def test_guessing_is_slowed_down(self) -> None:
        client = Client(self.port)
        for user in "nobody", "olga":
            self.assertEqual([client.log_in(user, "guess").status for _ in range(5)], [401] * 5)
            refused = client.log_in(user, self.password)
            self.assertEqual(refused.status, 429)
        time.sleep(int(refused.headers["Retry-After"]))
        self.assertEqual(client.log_in("olga", self.password).status, 200)
        self.assertEqual([row["Action"] for row in client.get("audit?limit=6")], ["login"] + ["login failed"] * 5)

    def test_bad_accounts_are_refused(self) -> None:
        for arguments, words in [("add-user olga viewer", "already"), ("add-user ivan admin", "viewer or operator"),
                                 ("add-user <b> viewer", "not a name"), ("add-user ivan viewer --stdin", "from 10"),
                                 ("set-password ivan", "no user"), ("add-token olga tests", "already"),
                                 ("add-token olga x --days=0", "from 1 to"), ("remove-token olga x", "no token")]:
            self.assertIn(words, self.etlauto(*arguments.split(), code=1, stdin="short\n"))
        self.assertRegex(self.etlauto("users"), r"CreateTime\nolga +operator [^\n]*$")
        self.assertRegex(self.etlauto("tokens"), r"ExpireTime\nolga +tests [^\n]*$")

    def test_logs_and_reports_stay_in_their_folder(self) -> None:
        self.deliver("orders", DAY)
        self.api.wait_for("STG.ORDERS", DAY)
        run = f"job=STG.ORDERS&session={self.api.get('runs?job=STG.ORDERS')[0]['JobSessionID']}"
        report = self.api.send("GET", f"/api/report?{run}&script=orders0100.ktr")
        self.assertIn(b"Drop cancelled", report.body)
        self.assertNotIn(b"WARNING", self.api.send("GET", f"/api/log?{run}&script=orders0100.ktr").body)
        self.assertEqual(report.headers["Content-Type"], "text/html; charset=utf-8")
        self.assertIn("sandbox;", report.headers["Content-Security-Policy"])
        self.write("secret.txt", "private")
        self.assertEqual(self.api.send("GET", f"/api/log?{run}&script=../../../secret.txt").status, 400)
        report_file = Path(self.api.get(f"steps?{run}")[0]["ReportFile"])
        report_file.unlink()
        report_file.symlink_to(self.folder / "secret.txt")
        self.site.sql(f"UPDATE ETL_Job_Log SET LogFile = '{self.folder}/LOG/../secret.txt'")
        for output in "log", "report":
            self.assertEqual(self.api.send("GET", f"/api/{output}?{run}&script=orders0100.ktr").json(),
                             {"error": "That file is not in the log folder"})


class Work(ConsoleTest):
    def test_bad_input(self) -> None:
        job = {"job": "STG.ORDERS"}
        for path, body, words in [
                ("why", None, "job is missing"), ("why?job=STG.X'--", None, "X'--"), ("why?job=%ff", None, "UTF-8"),
                ("runs?limit=-1", None, "whole number"), ("runs?limit=100001", None, "at most"),
                ("status?from=2024-02-30", None, "2024-02-30"), ("events?status=Z", None, "O, A or C"),
                ("runs?job=STG.ORDERS%00x", None, "NUL"), ("run", "{", "not a JSON object"),
                ("run", "[" * 100_000, "strings, numbers"), ("run", job, "date is missing"),
                ("cancel", job | {"day": DAY}, "no parameter"), (f"cancel?date={DAY}", job, "in the body"),
                ("rerun", job | {"date": DAY, "downstream": "no"}, "true or false"),
                ("events/close", {"event": 99}, "no event"), ("definitions", {"text": "jobs: []"}, "revision")]:
            reply = self.api.send("GET" if body is None else "POST", f"/api/{path}", body)
            self.assertEqual(reply.status, 400, path)
            self.assertIn(words, reply.json()["error"])
        too_long = b" " * 8193
        self.assertEqual(self.api.send("POST", "/api/login", too_long).status, 413)
        with socket.create_connection(("127.0.0.1", self.port)) as raw:
            raw.sendall(b"POST /api/login HTTP/1.1\r\nContent-Type: application/json\r\n"
                        b"Transfer-Encoding: chunked\r\n\r\n2001\r\n" + too_long)
            self.assertIn(b" 413 ", raw.recv(100))
        self.assertEqual(self.api.send("GET", "/", None, {"Range": "bytes=0-,0-"}).body, self.api.send("GET", "/").body)

    def test_operations(self) -> None:
        self.deliver("orders", DAY)
        self.api.wait_for("RPT.DAILY", DAY)
        self.assertIn("STG.RATES", " ".join(self.api.get("why?job=RPT.FINANCE")))
        self.assertEqual([(file["ReceivedFile"], file["ExpectedRecord"]) for file in self.api.get("files")],
                         [("orders_20240301.csv", "6")])
        self.assertEqual([(row["ETL_Server"], row["State"]) for row in self.api.get("servers")], [("one", "Up")])
        self.api.post("force", job="RPT.FINANCE", date=DAY)
        self.api.wait_for("RPT.FINANCE", DAY, "Failed")
        self.api.post("reset", job="RPT.FINANCE", status="Ready")
        self.api.post("run", job="RPT.FINANCE", date="2024-03-02")
        self.assertEqual(self.api.post("cancel", job="RPT.FINANCE"), {"requests": 1})
        self.assertEqual(self.api.post("rerun", job="DWH.CUSTOMERS"), {"requests": 1})
        wait_until(lambda: [run["JobStatus"] for run in self.api.get("runs?job=DWH.CUSTOMERS")] == ["Done"] * 2)
        self.api.post("disable", job="RPT.DAILY")
        self.assertEqual(self.api.post("backfill", job="RPT.DAILY", to=DAY, **{"from": "2024-02-28"}), {"requests": 3})

        event = self.api.get("events?status=O")[0]["EventID"]
        for action, status in ("acknowledge", "A"), ("close", "C"):
            self.api.post(f"events/{action}", event=int(event))
            self.assertEqual([(row["EventID"], row["UserName"]) for row in self.api.get(f"events?status={status}")],
                             [(event, "olga")])

    def test_definitions(self) -> None:
        old = self.api.get("definitions")
        text = old["text"].replace("Lists who ordered", "Lists buyers")
        self.assertIn("line 1", self.api.post("definitions/preview", text="job: []")["problems"][0])
        changes = self.api.post("definitions/preview", text=text)["changes"]
        self.assertIn("DWH.CUSTOMERS", changes[0])
        self.assertEqual(self.api.get("definitions"), old)
        self.assertEqual(self.api.post("definitions", text=text, revision=old["revision"]), {"changes": changes})
        self.assertIn("changed meanwhile", self.api.send("POST", "/api/definitions", old).json()["error"])
        self.assertEqual(self.etlauto("export"), text.strip())

    def test_idle_threads_sleep_and_a_signal_ends_them(self) -> None:
        def wakings() -> list[str]:
            return [line for status in Path(f"/proc/{self.server.pid}/task").glob("*/status")
                    for line in status.read_text().splitlines() if "ctxt_switches" in line]

        def sleeps() -> bool:
            before = wakings()
            time.sleep(1)
            return wakings() == before
        self.api.get("jobs")
        wait_until(sleeps)
        self.server.terminate()
        self.finish(self.server)

    def test_addresses(self) -> None:
        self.environment["AUTO_HOME"] = str(self.folder / "second")
        self.etlauto("init")
        for address, words in (str(self.port), "cannot listen"), (":80", "expected PORT"), ("70000", "expected PORT"):
            self.environment["AUTO_CONSOLE"] = address
            self.assertIn(words, self.etlauto("serve", code=1))

        key, certificate = str(self.folder / "key.pem"), str(self.folder / "certificate.pem")
        self.environment |= {"AUTO_CONSOLE": "127.0.0.1:0", "AUTO_CONSOLE_KEY": key,
                             "AUTO_CONSOLE_CERTIFICATE": certificate}
        self.assertIn("cannot use the certificate", self.etlauto("serve", code=1))
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=console", "-addext",
                        "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate], check=True,
                       capture_output=True)
        port = read_until(self.start("etlauto", "serve"), r"https://127\.0\.0\.1:(\d+)/")
        trust = ssl.create_default_context(cafile=certificate)
        with closing(http.client.HTTPSConnection("127.0.0.1", int(port), context=trust)) as connection:
            connection.request("GET", "/api/jobs")
            self.assertEqual(connection.getresponse().status, 401)


class OnPostgresql(ConsoleTest):
    def make_database(self) -> str:
        unittest.addModuleCleanup(SERVERS.close)
        return SERVERS.get("postgresql").create()

    def test_every_view_and_a_lost_connection(self) -> None:
        self.deliver("orders", DAY)
        self.api.wait_for("RPT.DAILY", DAY)
        client = Client(self.port)
        client.log_in("olga", self.password)
        for view in VIEWS:
            self.assertTrue(client.get(view), view)
        self.site.sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
                      " WHERE datname = current_database() AND pid <> pg_backend_pid()")
        self.assertEqual([client.send("GET", "/api/jobs").status for _ in range(2)], [503, 200])


class Demo(ProgramTest):
    def test_a_dropped_control_file_runs_the_warehouse(self) -> None:
        self.environment |= {"SAMOVAR_BIN": str(BIN), "AUTO_REPOSITORY": str(self.folder / "real.db")}
        demo = self.start(str(ROOT / "tools/demo"), "site")
        password = read_until(demo, r"Password: (\S+)")
        client = Client(int(read_until(demo, r"Console: http://127\.0\.0\.1:(\d+)/")))
        self.assertEqual(client.log_in("demo", password).status, 200)
        today = client.get("session")["now"][:10]
        for source in "orders", "rates":
            subprocess.run([EXAMPLE / "deliver", self.folder / "site", source, f"{date.fromisoformat(today):%Y%m%d}"],
                           check=True)
        client.wait_for("RPT.DAILY", today)
        self.assertEqual(sorted(self.read(f"site/warehouse/{today}/revenue.csv").splitlines()),
                         ["Black tea,205.80", "Green tea,74.00", "Samovar,567.00", "product,revenue"])
        self.assertEqual(self.read(f"site/warehouse/{today}/daily.txt"), "846.80 EUR from 4 customers\n")
        self.assertEqual([run["JobStatus"] for run in client.get("runs?job=RPT.DAILY")], ["Done"] * 8)
        self.assertEqual(os.listdir(self.folder), ["site"])
