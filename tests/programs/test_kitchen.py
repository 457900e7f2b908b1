import os
import shutil
import signal
import subprocess
from xml.sax.saxutils import escape

from .harness import ROOT, ProgramTest, transformation

Entry = tuple[str, str]


def shell(script: str) -> Entry:
    return "SHELL", f"<insertScript>Y</insertScript><script>{escape(script)}</script>"


def work(name: str, then: str = "") -> Entry:
    """Kills kitchen if kill-NAME exists, fails if fail-NAME does, and else notes that it ran."""
    return shell(f"if rm kill-{name} 2>/dev/null; then kill -9 $(cat pid); sleep 1; exit 1; fi\n"
                 f"test -e fail-{name} && exit 1\necho {name}{then} >> done")


def setting(name: str, value: str) -> Entry:
    return "SET_VARIABLES", (f"<replacevars>Y</replacevars><fields><field><variable_name>{name}</variable_name>"
                             f"<variable_value>{value}</variable_value><variable_type>ROOT_JOB</variable_type>"
                             "</field></fields>")


def running(file: str) -> Entry:
    return "TRANS", f"<filename>{file}</filename>"


def calling(file: str, per_row: bool = False) -> Entry:
    """Passes the field `word` of each row as DAY."""
    return "JOB", (f"<filename>{file}</filename><exec_per_row>{per_row}</exec_per_row><parameters><parameter>"
                   "<name>DAY</name><stream_name>word</stream_name></parameter></parameters>")


def job(hops: str, parallel: str = "", **entries: Entry) -> str:
    """Hops read "a>b" on success, "a!b" on failure and "a-b" always."""
    entries = {"START": ("SPECIAL", "<start>Y</start>"), **entries}
    body = "".join(f"<entry><name>{name}</name><type>{kind}</type><parallel>{name == parallel}</parallel>{options}"
                   "</entry>" for name, (kind, options) in entries.items())
    links = ""
    for hop in hops.split():
        sign = next(sign for sign in ">!-" if sign in hop)
        source, target = hop.split(sign)
        links += (f"<hop><from>{source}</from><to>{target}</to><evaluation>{sign == '>'}</evaluation>"
                  f"<unconditional>{sign == '-'}</unconditional></hop>")
    return ("<job><name>main</name><parameters><parameter><name>DAY</name></parameter></parameters>"
            f"<entries>{body}</entries><hops>{links}</hops></job>")


def grid(name: str, *values: str) -> Entry:
    lines = "".join(f"<line><item>{value}</item></line>" for value in values)
    return "DataGrid", f"<fields><field><name>{name}</name><type>String</type></field></fields><data>{lines}</data>"


class KitchenTest(ProgramTest):
    def launch(self, *arguments: str) -> "subprocess.Popen[str]":
        self.environment["SAMOVAR_VAR_java.io.tmpdir"] = str(self.folder)  # a killed run leaves its script behind
        # The child notes its id before it becomes kitchen, so no entry can look for it too early.
        return self.start("kitchen", "-file=main.kjb", *arguments,
                          preexec_fn=lambda: self.write("pid", str(os.getpid())))

    def resume(self, *arguments: str, code: int = 0) -> str:
        return self.finish(self.launch("--checkpoint", "progress", *arguments), code)

    def done(self) -> list[str]:
        return self.read("done").split()

    def remove(self, name: str) -> None:
        (self.folder / name).unlink()


class Checkpoints(KitchenTest):
    def test_a_kill_at_each_entry_in_turn_resumes_to_the_same_files(self) -> None:
        self.write("make.ktr", transformation(rows=grid("word", "tea", "milk"), keep=("RowsToResult", "")))
        fields = "<fields><field><name>word</name><type>String</type></field></fields>"
        self.write("use.ktr", transformation(rows=("RowsFromResult", fields), write=(
            "TextFileOutput", "<header>N</header><format>UNIX</format><file><name>words</name></file>")))
        self.write("main.kjb", job("START-a a>set set>make make>b b>c b>use c>d", a=work("a"), set=setting("V", "7"),
                                   make=running("make.ktr"), b=work("b"), c=work("c"), d=work("d", "${V}"),
                                   use=running("use.ktr")))
        for name in "abcd":
            with self.subTest(name):
                self.write(f"kill-{name}", "")
                self.resume(code=-signal.SIGKILL)
                self.assertIn(f"at entry [{name}]", self.resume())
                self.assertEqual(self.done(), ["a", "b", "c", "d7"])
                self.assertEqual(self.read("words"), "tea\nmilk\n")
                self.assertFalse((self.folder / "progress").exists())
                self.remove("done")
                self.remove("words")

    def write_tree(self) -> list[str]:
        """A job for each row that calls a further job, then a script for each row. Returns what they note."""
        self.write("make.ktr", transformation(rows=grid("word", "x", "y", "z"), keep=("RowsToResult", "")))
        kind, script = work("s$1", "=${SEEN}")
        self.write("main.kjb", job("START-set set>make make>each each>again again>s s>end each!alert alert-quit",
                                   set=setting("SEEN", "_"), make=running("make.ktr"), again=running("make.ktr"),
                                   each=calling("sub/day.kjb", per_row=True), alert=shell("echo >> alerts"),
                                   s=(kind, script + "<exec_per_row>Y</exec_per_row>"
                                      "<arg_from_previous>Y</arg_from_previous>"),
                                   end=work("end"), quit=("ABORT", "")))
        self.write("sub/day.kjb", job("START-a a>inner inner>d", a=work("a${DAY}"), inner=calling("sub/inner.kjb"),
                                      d=work("d${DAY}", "=${SEEN}")))
        self.write("sub/inner.kjb", job("START-b b>set set>c", b=work("b${DAY}"),
                                        set=setting("SEEN", "${SEEN}${DAY}"), c=work("c${DAY}")))
        return "ax bx cx dx=_x ay by cy dy=_xy az bz cz dz=_xyz sx=_xyz sy=_xyz sz=_xyz end".split()

    def test_a_kill_or_failure_anywhere_in_a_tree_repeats_no_entry_and_no_row(self) -> None:
        expected = self.write_tree()
        for name in (note.split("=")[0] for note in expected):
            for how, code in ("kill", -signal.SIGKILL), ("fail", 1):
                with self.subTest(f"{how}-{name}"):
                    self.write("done", "")
                    self.write(f"{how}-{name}", "")
                    self.resume(code=code)
                    (self.folder / f"fail-{name}").unlink(missing_ok=True)
                    self.resume()
                    self.assertEqual(self.done(), expected)

    def test_a_tree_resumes_again_and_again(self) -> None:
        expected = self.write_tree()
        for note in expected:
            self.write(f"kill-{note.split('=')[0]}", "")
        logs = [self.resume(code=-signal.SIGKILL) for _ in expected]
        self.resume()
        self.assertEqual(self.done(), expected)
        self.assertIn("at entry [each], row 2", logs[5])

    def test_a_changed_sub_job_is_refused_before_any_entry_runs(self) -> None:
        expected = self.write_tree()
        self.write("fail-cy", "")
        self.resume(code=1)
        self.remove("fail-cy")
        self.remove("alerts")
        text = self.read("sub/inner.kjb")
        self.write("sub/inner.kjb", text.replace("done", "other"))
        log = self.resume(code=1)
        self.assertIn("sub/inner.kjb has changed", log)
        self.assertNotIn("Starting entry", log)
        self.write("sub/inner.kjb", text)
        self.resume()
        self.assertEqual(self.done(), expected)

    def test_a_sub_job_that_cannot_resume_is_not_passed_over(self) -> None:
        self.write("main.kjb", job("START-sub sub-c", sub=calling("${SUB}.kjb"), c=work("c")))
        self.write("one.kjb", job("START-a a>b", a=work("a"), b=work("b")))
        self.write("two.kjb", job("START-b", b=work("b")))
        self.write("kill-b", "")
        self.environment["SAMOVAR_VAR_SUB"] = "one"
        self.resume(code=-signal.SIGKILL)
        self.environment["SAMOVAR_VAR_SUB"] = "two"
        self.assertIn("job file has changed", self.resume(code=1))
        self.environment["SAMOVAR_VAR_SUB"] = "one"
        self.resume()
        self.assertEqual(self.done(), ["a", "b", "c"])

    def test_sub_jobs_in_parallel_branches_resume_each_at_its_own_entry(self) -> None:
        self.write("main.kjb", job("START-fork fork-one fork-two", parallel="fork", fork=("SUCCESS", ""),
                                   one=calling("one.kjb"), two=calling("two.kjb")))
        self.write("one.kjb", job("START-a a>set set>b", a=work("a"), set=setting("DB_PASSWORD", "hunter2"),
                                  b=work("b", "=${DB_PASSWORD}")))
        self.write("two.kjb", job("START-c c>set set>d", c=work("c"), set=setting("V", "7"), d=work("d", "${V}")))
        self.write("fail-b", "")
        self.write("fail-d", "")
        self.resume(code=1)
        self.assertNotIn("hunter2", self.read("progress"))
        self.remove("fail-b")
        self.remove("fail-d")
        self.resume()
        self.assertEqual(sorted(self.done()), ["a", "b=hunter2", "c", "d7"])

    def test_a_rerun_resumes_at_the_failure_and_not_at_its_handling(self) -> None:
        self.write("main.kjb", job("START-a a-b b>c c>d c!alert alert-quit", a=work("a"), b=work("b"), c=work("c"),
                                   d=work("d"), alert=work("alert"), quit=("ABORT", "")))
        self.write("fail-a", "")  # tolerated: its hop is unconditional
        self.write("fail-c", "")
        self.resume(code=1)
        self.remove("fail-c")
        self.resume()
        self.assertEqual(self.done(), ["b", "alert", "c", "d"])

    def test_a_false_test_is_tried_again_only_if_the_job_gave_up_on_it(self) -> None:
        exists = ("FILE_EXISTS", "<filename>ready</filename>")
        self.write("main.kjb", job("START-a a>choice choice!b b>c c>test test>d test!quit", a=work("a"), choice=exists,
                                   b=work("b"), c=work("c"), test=exists, d=work("d"), quit=("ABORT", "")))
        self.write("fail-c", "")
        self.resume(code=1)
        self.remove("fail-c")
        self.resume(code=1)
        self.write("ready", "")
        self.resume()
        self.assertEqual(self.done(), ["a", "b", "c", "d"])

    def test_only_the_failed_parallel_branch_runs_again(self) -> None:
        self.write("main.kjb", job("START-a a>b a>c c>d", parallel="a", **{name: work(name) for name in "abcd"}))
        self.write("fail-d", "")
        self.resume(code=1)
        self.remove("fail-d")
        self.resume()
        self.assertEqual(sorted(self.done()), ["a", "b", "c", "d"])

    def test_secrets_are_not_stored_but_set_again(self) -> None:
        self.write("main.kjb", job("START-set set>url url>a", set=setting("DB_PASSWORD", "hunter2"),
                                   url=setting("URL", "db:${DB_PASSWORD}"), a=work("a", "=${URL}")))
        self.write("fail-a", "")
        self.resume(code=1)
        self.assertNotIn("hunter2", self.read("progress"))
        self.assertEqual((self.folder / "progress").stat().st_mode & 0o777, 0o600)
        self.remove("fail-a")
        self.resume()
        self.assertEqual(self.done(), ["a=db:hunter2"])

    def test_result_rows_with_a_secret_are_not_stored(self) -> None:
        self.write("make.ktr", transformation(rows=grid("password", "hunter2"), keep=("RowsToResult", "")))
        self.write("main.kjb", job("START-make make>a", make=running("make.ktr"), a=work("a")))
        self.write("fail-a", "")
        self.assertIn("hold a secret", self.resume(code=1))
        self.assertNotIn("hunter2", self.read("progress"))

    def test_a_checkpoint_that_does_not_fit_is_refused(self) -> None:
        text = job("START-a", a=work("a"))
        self.write("main.kjb", text)
        self.write("fail-a", "")
        self.resume("-param:DAY=1", code=1)
        self.remove("fail-a")
        self.assertIn("parameters or arguments have changed", self.resume("-param:DAY=2", code=1))
        self.write("main.kjb", text.replace("done", "other"))
        self.assertIn("job file has changed", self.resume("-param:DAY=1", code=1))
        saved = self.read("progress")
        self.write("progress", saved[:100])
        self.assertIn("damaged", self.resume(code=1))
        self.write("progress", saved.replace("checkpoint 1", "checkpoint 99"))
        self.assertIn("needs a later Samovar", self.resume(code=1))
        self.assertFalse((self.folder / "done").exists())

    def test_a_loop_stores_its_rows_once_and_survives_a_cut_record(self) -> None:
        words = [f"{number}{'x' * 200}" for number in range(40)]
        self.write("make.ktr", transformation(rows=grid("word", *words), keep=("RowsToResult", "")))
        self.write("day.kjb", job("START-a", a=work("${DAY}")))
        self.write("main.kjb", job("START-make make>each", make=running("make.ktr"), each=calling("day.kjb", True)))
        self.write(f"kill-{words[2]}", "")
        self.resume(code=-signal.SIGKILL)
        saved = self.read("progress")
        self.assertEqual(saved.count(words[-1]), 1)
        self.assertGreater(saved.count("day.kjb"), 1)
        self.write("progress", saved.replace("day.kjb", "dax.kjb", 1))
        self.assertIn("damaged", self.resume(code=1))
        self.write("progress", saved[:-3])
        self.resume()
        self.assertEqual(self.done(), words)

    def test_a_checkpoint_of_format_1_opens(self) -> None:
        shutil.copytree(ROOT / "tests/programs/checkpoint-1", self.folder, dirs_exist_ok=True)
        self.resume()
        self.assertEqual(self.done(), ["row"])
        self.assertEqual(self.read("words"), "7;tea;12;1.5;12345678901234567890.5;2024/02/29 10:00:00.000;Y\n7;;;;;;\n")


class Process(KitchenTest):
    def launch_waiting(self, *arguments: str) -> "subprocess.Popen[str]":
        self.write("main.kjb", job("START-a a-b", a=shell("echo $$ > child; echo waiting; read line < hold"),
                                   b=work("b")))
        os.mkfifo(self.folder / "hold")
        process = self.launch(*arguments)
        self.assertTrue(process.stdout and any("waiting" in line for line in process.stdout))
        return process

    def test_a_signal_stops_the_entry_and_its_child(self) -> None:
        process = self.launch_waiting()
        process.terminate()
        self.finish(process, 128 + signal.SIGTERM)
        self.assertRaises(ProcessLookupError, os.kill, int(self.read("child")), 0)
        self.assertFalse((self.folder / "done").exists())

    def test_a_lock_keeps_runs_apart_and_dies_with_its_holder(self) -> None:
        process = self.launch_waiting("--lock", "lock")
        self.addCleanup(os.kill, int(self.read("child")), signal.SIGKILL)
        self.write("main.kjb", job("START-b", b=work("b")))
        self.assertIn("Another run holds", self.finish(self.launch("--lock", "lock"), 75))
        process.kill()
        process.wait()
        self.finish(self.launch("--lock", "lock"))
        self.assertEqual(self.done(), ["b"])

    def test_an_unsupported_entry_is_refused_before_any_runs(self) -> None:
        self.write("main.kjb", job("START-a a>b", a=work("a"), b=("TELEPORT", ""), unwired=("ALSO_UNKNOWN", "")))
        log = self.finish(self.launch(), 1)
        self.assertIn("b: the job entry type 'TELEPORT' is not supported", log)
        self.assertNotIn("ALSO_UNKNOWN", log)
        self.assertFalse((self.folder / "done").exists())

    def test_a_loop_through_a_parallel_entry_does_not_pile_up_threads(self) -> None:
        count = shell("ls /proc/$(cat pid)/task | wc -l >> threads; test $(wc -l < threads) -lt 60")
        self.write("main.kjb", job("START-fork fork-side fork-count count>fork count!end", parallel="fork",
                                   fork=("SUCCESS", ""), side=("SUCCESS", ""), count=count, end=("SUCCESS", "")))
        self.finish(self.launch())
        self.assertLess(int(self.read("threads").split()[-1]), 30)
