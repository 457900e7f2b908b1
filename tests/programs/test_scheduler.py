"""etlauto as a process: flows, messages, import, crashes and several servers. Its rules are in unit/automation."""

import email
import email.policy
import http.server
import json
import random
import re
import signal
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing, suppress

from .database import SERVERS, tags
from .harness import transformation
from .network import NetworkTest, free_port, items, saving
from .network_servers import PASSWORD, USER
from .scheduler import Site, is_alive, wait_until
from .test_kitchen import job

# Starts a process of its own, and says which.
SLEEPER = "sleep 600 & echo $! > $AUTO_HOME/tmp/new; mv $AUTO_HOME/tmp/new $AUTO_HOME/tmp/pid; wait"


def tearDownModule() -> None:
    SERVERS.close()


def sleeper_of(site: Site) -> int:
    wait_until((site.home / "tmp/pid").exists)
    process = int((site.home / "tmp/pid").read_text())
    (site.home / "tmp/pid").unlink()
    return process


def wake_for_old_files(site: Site) -> None:
    """A close spares the files from before the start their two seconds of settling."""
    for path in site.files("receive"):
        with suppress(OSError):
            path.open("r+").close()


class OneServerTest(NetworkTest):
    def test_a_control_file_runs_flows_and_records_their_counts(self) -> None:
        site = Site(self)
        site.define("{job: DWH.LOAD, sources: [SALES], streams: [DWH.NEXT]}", "DWH.NEXT")
        reader = tags(filename="${DATA_FILE}", separator=",", header="N") + items(
            "fields/field", {"name": "word", "type": "String"})
        flow = transformation(read=("CsvInput", reader), write=saving("${AUTO_HOME}/tmp/${TXDATE}"))
        site.script("LOAD", flow, "0100.ktr")
        site.script("NEXT", job(""), "0100.kjb")
        site.serve()
        site.deliver("dir.sales20270131", sales="a\nb\nc\n")
        site.wait_for("NEXT", "Done")
        self.assertEqual(self.read("one/tmp/2027-01-31").split(), ['"word"', '"a"', '"b"', '"c"'])
        self.assertEqual(site.sql("SELECT InputRecord, OutputRecord FROM ETL_Record_Log"), ["3|4"])
        log = site.command("logs", "DWH.LOAD")
        self.assertIn("Finished processing", log)
        self.assertNotIn("WARNING", log)
        self.assertRegex(site.command("status", "--date", "2027-01-31"), r"DWH.NEXT +2027-01-31 +Done")

    def test_messages_go_by_mail_and_webhook(self) -> None:
        calls = []

        class Gateway(http.server.BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                calls.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response_only(204)
                self.end_headers()

        gateway = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Gateway))
        threading.Thread(target=gateway.serve_forever, args=[0.01]).start()
        self.addCleanup(gateway.shutdown)
        (self.folder / "inbox").mkdir()
        port = self.serve("smtp", self.folder / "inbox", "plain", self.certificate())
        site = Site(self, SMTP_SERVER=f"127.0.0.1:{port}", SENDER="etl@example.com",
                    WEBHOOK_URL=f"http://127.0.0.1:{gateway.server_port}/sms?key=s3cret")
        site.define("{job: DWH.A, notifications: [{DestType: G, GroupName: OPS, AttachLog: Y, ShortMessage: Y},"
                    " {Timing: M, UserName: ann, Email: N, ShortMessage: Y}]}",
                    top="recipients: [{UserName: ann, Email: ann@example.com, Mobile: '555'}]\nrecipient_groups: [OPS]"
                        "\nrecipient_group_members: [{GroupName: OPS, UserName: ann}]")
        site.script("A", "env; echo broken; exit 4")
        site.serve()
        site.command("run", "DWH.A", "2027-01-31")
        wait_until(lambda: calls)
        self.assertEqual(calls.pop() | {"text": ""}, {"job": "DWH.A", "txdate": "2027-01-31", "timing": "F", "text": "",
                                                      "mobile": "555", "subject": "DWH.A failed for 2027-01-31"})
        mail = email.message_from_string(json.loads(self.read("inbox/0.json"))["text"], policy=email.policy.default)
        text, log = (part.get_payload(decode=True) for part in mail.walk() if not part.is_multipart())
        self.assertIn(b"a0200.sh ended with code 4", text)
        self.assertIn(b"broken", log)
        self.assertNotIn(b"s3cret", log)

        self.write("one/DATA/message/a.msg",
                   'banner\nSYSTEM: DWH\nJOB: A\nTYPE: Missing\nSUBJECT: é\nCONTENT: "a\n\x1b: 😀')
        wait_until(lambda: calls)
        self.assertEqual(calls[0]["text"], 'é\n"a\n\x1b: 😀')

    def test_a_message_is_tried_again_with_a_login_and_becomes_an_event_after_five_tries(self) -> None:
        site = Site(self, SMTP_SERVER=f"127.0.0.1:{free_port()}", SENDER="etl@example.com", SMTP_USER=USER,
                    SMTP_PASSWORD=PASSWORD)
        site.define("{job: DWH.A, notifications: [{UserName: ann, ShortMessage: Y}]}",
                    top="recipients: [{UserName: ann, Email: ann@example.com, Mobile: '555'}]")
        site.environment["AUTO_WEBHOOK_URL"] = f"http://127.0.0.1:{free_port()}/sms?key={PASSWORD}"
        site.script("A", "false")
        server = site.serve()
        site.command("run", "DWH.A", "2027-01-31")
        wait_until(lambda: site.sql("SELECT Channel FROM ETL_Message WHERE Attempt > 0") == ["mail", "webhook"])
        server.terminate()
        server.wait()

        (self.folder / "inbox").mkdir()
        certificate = self.certificate()
        port = self.serve("smtp", self.folder / "inbox", "starttls", certificate)
        site.environment |= {"AUTO_SMTP_SERVER": f"localhost:{port}", "SSL_CERT_FILE": str(certificate)}
        site.sql("UPDATE ETL_Message SET Attempt = 4, NotBefore = 0")
        site.serve()
        wait_until(lambda: not site.sql("SELECT 1 FROM ETL_Message"))
        self.assertTrue(json.loads(self.read("inbox/0.json"))["logged_in"])
        events = site.command("events")
        self.assertEqual(re.findall(r"The (\w+) .* is not sent", events), ["webhook"])
        self.assertNotIn(PASSWORD, events)

    def test_import_takes_definitions_state_and_received_files(self) -> None:
        with closing(sqlite3.connect(self.folder / "old.db")) as old:
            old.executescript("""
                CREATE TABLE ETL_Sys (ETL_System CHAR(3), DataKeepPeriod INT);
                CREATE TABLE ETL_Job (ETL_System CHAR(3), ETL_Job CHAR(50), Last_JobStatus CHAR(20), Last_TXDate DATE,
                                      JobSessionID INT, TimeTrigger CHAR(1), SiteNote TEXT);
                CREATE TABLE ETL_Job_Source (ETL_System CHAR(3), ETL_Job CHAR(50), Source CHAR(36));
                CREATE TABLE ETL_Received_File (ETL_System CHAR(3), ETL_Job CHAR(50), ReceivedFile TEXT, FileSize INT,
                                                ReceivedTime TEXT);
                INSERT INTO ETL_Sys VALUES ('DWH', 7);
                INSERT INTO ETL_Job VALUES ('DWH', 'A   ', 'Done  ', '2027-01-30', 41, 'Y', 'x'),
                                           ('DWH', 'B', 'Running', '2027-01-30', NULL, NULL, NULL);
                INSERT INTO ETL_Job_Source VALUES ('DWH', 'A', 'SALES ');
                INSERT INTO ETL_Received_File VALUES ('DWH', 'A', 'old', 1, NULL), ('DWH', 'A', 'odd', 1, '01/30/27'),
                                                     ('DWH', 'A', 'expired', 1, '2001-01-01 08:00:00');""")
            site = Site(self, DSN=f"Driver=SQLite3;Database={self.folder}/old.db")
            self.assertIn("DWH.A: TimeTrigger is Y, so it needs a trigger", site.command("import", code=1))
            old.executescript("UPDATE ETL_Job SET TimeTrigger = 'N'")
        self.assertIn("ETL_Job: 2 rows", site.command("import"))
        self.assertIn("DataKeepPeriod: 7", site.command("export"))
        self.assertIn("has jobs already", site.command("import", code=1))
        site.script("A", "true")
        site.serve()
        remembered = "SELECT ReceivedFile FROM ETL_Received_File ORDER BY 1"
        wait_until(lambda: "expired" not in site.sql(remembered))
        self.assertEqual(site.sql(remembered), ["odd", "old"])
        site.deliver("dir.sales20270130", old="x")
        site.deliver("dir.sales20270131", new="x")
        wait_until(lambda: site.sql("SELECT JobSessionID, JobStatus FROM ETL_Job_Status") == ["41|Done"])
        self.assertEqual([path.name for path in site.files("fail/duplicate")], ["dir.sales20270130", "old"])
        site.wait_for("B", "Failed")

    def test_jobs_die_with_their_server_and_its_lock_blocks_no_restart(self) -> None:
        site = Site(self)
        site.define("DWH.A")
        site.script("A", SLEEPER)
        server = site.serve()
        self.assertIn("Another server is running", site.command("serve", code=1))
        site.command("run", "DWH.A", "2027-01-31")
        sleeper = sleeper_of(site)
        server.kill()
        wait_until(lambda: " Down " in site.command("servers") and not is_alive(sleeper))
        site.serve()
        self.assertIn("It failed because its server stopped", site.command("why", "DWH.A"))

    def test_a_signal_lets_running_jobs_end(self) -> None:
        site = Site(self)
        site.define("{job: DWH.A, streams: [DWH.B]}", "DWH.B")
        site.script("A", "kill $PPID; sleep 0.2")
        site.script("B", "true")
        server = site.serve()
        site.command("run", "DWH.A", "2027-01-31")
        self.assertEqual(server.wait(), 0)
        self.assertEqual(site.sql("SELECT ETL_Job, JobStatus FROM ETL_Job_Trace ORDER BY 1"), ["A|Done", "B|Waiting"])

    def test_kills_at_any_moment_lose_no_file_and_repeat_no_run(self) -> None:
        chance = random.Random(9)
        site = Site(self, JOB_COUNT=3)
        loaders, days = ["A", "B", "C"], range(1, 29)
        site.define(*(f"{{job: DWH.{name}, CheckLastStatus: N, sources: [{name}], streams: [DWH.{name}2]}}"
                      for name in loaders), *(f"{{job: DWH.{name}2, CheckLastStatus: N}}" for name in loaders))
        for name in loaders + [name + "2" for name in loaders]:
            site.script(name, f"echo '{name}|'$1 >> $AUTO_HOME/trace; shift; for file; do test -f $file || exit; done")
        sent: dict[str, str] = {}
        for day in days:
            server = site.serve()
            wake_for_old_files(site)
            for name in loaders:
                files = {f"{name}{day}_{part}": f"{name} {day} {part}" for part in range(10)}
                site.deliver(f"dir.{name}202702{day:02}", **files)
                sent |= files
            time.sleep(chance.random() ** 2 * 0.04)
            server.kill()
        site.serve()
        wake_for_old_files(site)
        wait_until(lambda: not (site.files("receive") or site.sql("SELECT 1 FROM ETL_Job_Queue")
                                or site.sql("SELECT 1 FROM ETL_File_Move")))

        runs = [row.rpartition("|") for row in site.sql("SELECT ETL_Job, TXDate, JobStatus FROM ETL_Job_Status")]
        status = {run: result for run, _, result in runs}
        started = Counter(self.read("one/trace").split())
        self.assertEqual((len(status), set(started.values())), (len(runs), {1}))
        self.assertLessEqual({run for run in status if status[run] == "Done"}, set(started))
        self.assertEqual(site.sql("SELECT * FROM ETL_Event WHERE Description NOT LIKE '%its server stopped%'"), [])
        for run in (f"{name}|2027-02-{day:02}" for name in loaders for day in days):
            self.assertEqual(run.replace("|", "2|") in status, status[run] == "Done", run)

        self.assertEqual(site.files("queue") + site.files("process"), [])
        kept = [path for path in site.files("") if "." not in path.name]
        self.assertEqual(sorted((path.name, path.read_text()) for path in kept), sorted(sent.items()))
        recorded = dict(row.split("|") for row in site.sql("SELECT Location, Status FROM ETL_Received_File"))
        self.assertEqual(recorded, {str(path): "Done" if "complete" in path.parts else "Failed" for path in kept})


class TwoServersTest(NetworkTest):
    def setUp(self) -> None:
        super().setUp()
        database = SERVERS.get("postgresql").create()
        self.one = Site(self, "one", database, HEARTBEAT_MS=400, PRIMARY_SERVER=1)
        self.two = Site(self, "two", database, HEARTBEAT_MS=400)

    def test_they_share_work_and_run_each_request_once(self) -> None:
        names = [f"J{number}" for number in range(20)]
        self.one.define(f"{{job: DWH.A, ETL_Server: two, sources: [A], streams: [DWH.{', DWH.'.join(names)}]}}",
                        *(f"{{job: DWH.{name}, member_of: [G]}}" for name in names),
                        "{job: DWH.Z, ETL_Server: one, head_of: [G], calendar: [2027-01-31]}")
        for site in (self.one, self.two):
            for name in ["A", "Z", *names]:
                site.script(name, f"echo {name} $AUTO_SERVER >> {self.folder}/trace; env; sleep 0.05")
            site.serve()
        self.two.deliver("dir.a20270131", data="x")
        self.one.wait_for("Z", "Done")
        trace = self.read("trace").splitlines()
        self.assertEqual((trace[0], trace[-1]), ("A two", "Z one"))
        self.assertCountEqual([line.split()[0] for line in trace[1:-1]], names)
        self.assertEqual({line.split()[1] for line in trace[1:-1]}, {"one", "two"})
        self.assertNotIn("cret", self.two.command("logs", "DWH.A"))
        for words in ("status", "status DWH.A", "status --date 20270131", "why DWH.Z", "files", "events", "audit"):
            self.assertTrue(self.two.command(*words.split()))

    def test_a_killed_primary_is_replaced_and_its_job_fails(self) -> None:
        self.one.define("{job: DWH.A, sources: [A]}", "{job: DWH.T, trigger: {}}")
        self.one.script("A", SLEEPER)
        self.two.script("T", "true")
        primary = self.one.serve()
        self.two.serve()
        self.one.deliver("dir.a20270131", data="x")
        sleeper = sleeper_of(self.one)
        primary.kill()
        self.two.wait_for("A", "Failed")
        self.assertFalse(is_alive(sleeper))
        self.assertEqual(self.two.sql("SELECT ETL_Server, State, IsPrimary FROM ETL_Server ORDER BY 1"),
                         ["one|Down|0", "two|Up|1"])

        self.two.sql("UPDATE ETL_TimeTrigger SET LastRunDate = CAST(LastRunDate AS date) - 1;"
                     "UPDATE ETL_Repository SET DefinitionRevision = DefinitionRevision + 1")
        self.two.wait_for("T", "Done")
        self.two.command("rerun", "DWH.A")
        self.assertIn("server one is not up", self.two.command("why", "DWH.A"))
        self.one.script("A", "test -f $2")
        self.one.serve()
        self.two.wait_for("A", "Done")

    def test_a_server_without_the_repository_stops_its_jobs_and_comes_back(self) -> None:
        self.one.define("{job: DWH.A, ETL_Server: one}")
        self.one.script("A", SLEEPER)
        server = self.one.serve()
        self.one.command("run", "DWH.A", "2027-01-31")
        sleeper = sleeper_of(self.one)
        self.one.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                     " WHERE datname = current_database() AND pid <> pg_backend_pid()")
        self.one.wait_for("A", "Failed")
        wait_until(lambda: not is_alive(sleeper))

        self.two.serve()
        self.one.command("rerun", "DWH.A")
        sleeper = sleeper_of(self.one)
        server.send_signal(signal.SIGSTOP)
        self.two.wait_for("A", "Failed")
        self.assertFalse(is_alive(sleeper))
        server.send_signal(signal.SIGCONT)
        wait_until(lambda: self.two.sql("SELECT State FROM ETL_Server") == ["Up", "Up"])
        self.assertEqual(self.two.sql("SELECT JobStatus FROM ETL_Job_Status"), ["Failed", "Failed"])

    def test_refusals_show_no_password(self) -> None:
        self.one.serve()
        self.two.environment["AUTO_SERVER"] = "one"
        self.assertIn("already connected", self.two.command("serve", code=1))
        self.two.sql("INSERT INTO ETL_Schema VALUES (1000)")
        self.assertIn("schema version 1000", self.two.command("init", code=1))
        address = self.two.environment["AUTO_REPOSITORY"]
        for broken in (address.replace("%27", "%2"), address + "_missing", address.replace("postgresql", "pg")):
            self.two.environment["AUTO_REPOSITORY"] = broken
            self.assertNotIn("cret", self.two.command("status", code=1))
