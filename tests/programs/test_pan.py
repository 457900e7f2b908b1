import fcntl
import json
import os
import re
import signal
import subprocess
import termios
from collections.abc import Callable
from xml.etree import ElementTree

from .harness import ProgramTest, transformation

ENDLESS = 10 ** 15


def generator(rows: int) -> tuple[str, str]:
    field = "<name>word</name><type>String</type><nullif>tea</nullif>"
    return "RowGenerator", f"<limit>{rows}</limit><fields><field>{field}</field></fields>"


def writer(name: str) -> tuple[str, str]:
    return "TextFileOutput", f"<header>N</header><format>UNIX</format><file><name>{name}</name></file>"


def saying(message: str) -> str:
    return transformation(make=generator(1), say=("WriteToLog", f"<logmessage>{message}</logmessage>"))


class Signals(ProgramTest):
    def start_endless(self, before: Callable[[], object] | None = None) -> "subprocess.Popen[str]":
        """Returns once the output is open and rows are moving."""
        say = ("WriteToLog", "<logmessage>moving</logmessage><limitRows>Y</limitRows>"
                             "<limitRowsNumber>1</limitRowsNumber>")
        self.write("main.ktr", transformation(make=generator(ENDLESS), write=writer("out/words"), say=say))
        self.write("out/words", "old\n")
        process = self.start("pan", "-file=main.ktr", "--batch-rows=1", preexec_fn=before)
        self.assertTrue(process.stdout and any("moving" in line for line in process.stdout))
        return process

    def test_a_signal_stops_the_run_and_keeps_the_old_output(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number.name):
                process = self.start_endless(lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
                process.send_signal(number)
                self.assertIn(f"Stopping on {number.name}", self.finish(process, 128 + number))
                self.assertEqual(self.read("out/words"), "old\n")
                self.assertEqual(os.listdir(self.folder / "out"), ["words"])

    def test_nohup_is_obeyed(self) -> None:
        process = self.start_endless(lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        process.send_signal(signal.SIGHUP)
        process.terminate()
        self.finish(process, 128 + signal.SIGTERM)

    def test_a_second_signal_ends_a_run_that_cannot_stop(self) -> None:
        self.write("main.ktr", transformation(make=generator(ENDLESS), say=("WriteToLog", "")))
        process = self.start("pan", "-file=main.ktr")
        self.assertTrue(process.stdout and any("say.0 - tea" in line for line in process.stdout))
        for _ in range(30):  # nobody reads the log any more, so writing it blocks
            try:
                process.wait(0.5)
            except subprocess.TimeoutExpired:
                process.terminate()
        self.assertEqual(process.returncode, -signal.SIGTERM)


class Streams(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("main.ktr", transformation(make=generator(2), write=writer("words")))

    def test_a_log_that_nobody_reads_does_not_end_the_run(self) -> None:
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        self.finish(self.start("pan", "-file=main.ktr", stdout=writing))
        self.assertEqual(self.read("words"), "tea\ntea\n")

    def test_closed_streams_do_not_put_the_log_in_the_output(self) -> None:
        self.finish(self.start("pan", "-file=main.ktr", preexec_fn=lambda: os.closerange(0, 3)))
        self.assertEqual(self.read("words"), "tea\ntea\n")

    def test_errors_go_to_stderr_and_everything_to_the_log_file(self) -> None:
        self.write("run.log", "before\n")
        process = self.start("pan", "-file=absent.ktr", "-logfile=run.log", stderr=subprocess.PIPE)
        messages, errors = process.communicate()
        self.assertRegex(messages, r"^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d - Pan - Start of run.\n$")
        self.assertRegex(errors, r" - Pan - ERROR \(version .*\) : .*absent.ktr")
        self.assertEqual(self.read("run.log"), "before\n" + messages + errors)

    def test_the_console_can_be_silenced(self) -> None:
        self.environment["SAMOVAR_VAR_KETTLE_DISABLE_CONSOLE_LOGGING"] = "Y"
        self.assertEqual(self.pan("-file=main.ktr", "-log=run.log"), "")
        self.assertIn("Finished!", self.read("run.log"))

    def test_a_log_file_that_cannot_be_opened_stops_everything(self) -> None:
        self.assertIn("main.ktr/log", self.pan("-file=main.ktr", "-logfile=main.ktr/log", code=2))
        self.assertFalse((self.folder / "words").exists())

    def test_no_password_is_logged(self) -> None:
        self.environment["KETTLE_PASSWORD"] = "secret"
        self.assertNotIn("secret", self.pan("-file=main.ktr", "-level=Rowlevel", "-pass", "secret", "-Pass=secret",
                                            "-pass secret", "-param:KEY=secret", "-param:KEY=secret"))

    def test_a_terminal_shows_progress(self) -> None:
        self.write("main.ktr", transformation(make=generator(ENDLESS), drop=("Dummy", "")))
        self.environment["TERM"] = "xterm"
        screen, terminal = os.openpty()
        process = self.start("pan", "-file=main.ktr", stdout=terminal, start_new_session=True,
                             preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0))
        os.close(terminal)
        with open(screen, encoding="utf-8") as lines:
            self.assertTrue(any(re.match(r"drop +[\d,]+ +[\d,]+ +0 running", line) for line in lines))
            process.terminate()
            self.finish(process, 128 + signal.SIGTERM)


class Site(ProgramTest):
    def test_variables_and_their_precedence(self) -> None:
        self.write("main.ktr", saying("[${A} ${B} ${C} ${D} ${E} ${java.io.tmpdir} ${user.dir} ${PATH}]"))
        self.write("home/.kettle/kettle.properties", "A=file\nB=file\nC=file\nD=file\nE=${D}/x\njava.io.tmpdir=/no")
        self.environment |= {"OPT": "-DB=opt -DC=opt", "PENTAHO_DI_JAVA_OPTIONS": "-Xmx2g  -DC=a=b -DD=java",
                             "SAMOVAR_VAR_D": "own"}
        log = self.pan("-file=main.ktr")
        self.assertIn(f"[file opt a=b own own/x /tmp {self.folder} ${{PATH}}]", log)
        self.assertIn("cannot change java.io.tmpdir", log)

    def test_the_base_directory_holds_configuration_and_data_but_not_the_flow(self) -> None:
        self.write("main.ktr", transformation(make=generator(1), write=writer("${NAME}")))
        self.write("kettle.properties", "NAME=wrong")
        self.write("base/kettle.properties", "NAME=by-option")
        self.write("other/kettle.properties", "NAME=by-environment")
        self.environment["SAMOVAR_BASE_DIR"] = "other"
        self.pan("-file=main.ktr", "--base-dir", "base", "-logfile=run.log")
        self.pan("-file=main.ktr")
        self.assertEqual(sorted(os.listdir(self.folder / "base")), ["by-option", "kettle.properties", "run.log"])
        self.assertEqual(self.read("other/by-environment"), "tea\n")
        self.assertIn("'absent'", self.pan("-file=main.ktr", "--base-dir=absent", code=2))

    def test_windows_paths_are_mapped(self) -> None:
        self.write("flows/main.ktr", transformation(make=generator(1), write=writer(r"D:\data\words")))
        flows = rf"--map-path=\\server\etl={self.folder}/flows"
        self.assertIn("D:", self.pan(r"-file=\\server\etl\main.ktr", flows, code=3))
        self.environment["SAMOVAR_VAR_SAMOVAR_MAP_PATH"] = rf"E:\=/absent; D:\data={self.folder}"
        self.pan(r"-file=\\server\etl\main.ktr", flows, r"-logfile=D:\data\run.log")
        self.assertIn("Finished!", self.read("run.log"))
        self.assertEqual(self.read("words"), "tea\n")

    def test_capture_writes_each_type(self) -> None:
        given = {"String": 'a"\\\té', "Integer": "-7", "Number": "0.5", "BigNumber": "1.50", "Boolean": "Y",
                 "Date": "1500/02/29 01:02:03.004", "Timestamp": "1969-12-31 23:59:59.123456789", "Binary": "\té",
                 "Internet Address": "2001:db8::1"}
        fields = "".join(f"<field><name>{kind}</name><type>{kind}</type><nullif>{text}</nullif>"
                         f"<format>{'yyyy/MM/dd HH:mm:ss.SSS' if kind == 'Date' else ''}</format></field>"
                         for kind, text in given.items())
        self.write("main.ktr", transformation(make=generator(1), add=("Constant", f"<fields>{fields}</fields>")))
        self.environment["TZ"] = "UTC"
        self.pan("-file=main.ktr", "--capture=rows.json")
        self.assertEqual(json.loads(self.read("rows.json"))["steps"]["add"]["rows"], [[
            "tea", given["String"], -7, 0.5, "1.50", True, "1500-02-29T01:02:03.004Z",
            "1969-12-31T23:59:59.123456789Z", "09c3a9", "2001:db8:0:0:0:0:0:1"]])


class Repositories(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("repositories.xml", """<repositories>
            <repository><id>KettleFileRepository</id><name>Files</name><description>On disk</description>
              <base_directory>repo</base_directory><hides_hidden_files>Y</hides_hidden_files></repository>
            <repository><name>Tables</name></repository></repositories>""")
        for name in ("top", "sales/load", "sales/.draft", ".meta/other"):
            self.write(f"repo/{name}.ktr", saying(f"ran {name}"))
        self.write("repo/sales/nightly.kjb", "<job><name>nightly</name></job>")

    def answer(self, *arguments: str) -> list[str]:
        return self.pan("-level=Nothing", *arguments).splitlines()

    def test_listings(self) -> None:
        self.assertEqual(self.answer("-listrep"), ["#1 : Files [On disk]", "#2 : Tables []"])
        self.assertEqual(self.answer("-rep=Files", "-listdir"), ["sales"])
        self.assertEqual(self.answer("-rep=Files", "-dir=sales/", "-listtrans"), ["load"])
        self.assertIn("'absent'", self.pan("-rep=Files", "-dir=absent", "-listtrans", code=7))

    def test_export(self) -> None:
        self.pan("-rep=Files", "-exprep=all.xml")
        self.assertEqual([node.text for node in ElementTree.fromstring(self.read("all.xml")).iter("directory")],
                         ["/", "/sales", "/sales"])

    def test_the_environment_chooses_the_repository(self) -> None:
        self.environment["KETTLE_REPOSITORY"] = "Files"
        self.assertIn("ran top", self.pan("-rep=Tables", "-trans=top"))
        self.assertIn("ran sales/load", self.pan("-trans=top", "-norep", "-file=repo/sales/load.ktr"))

    def test_a_database_repository_is_refused(self) -> None:
        self.assertIn("'Tables' is a KettleDatabaseRepository", self.pan("-rep=Tables", "-trans=top", code=1))
