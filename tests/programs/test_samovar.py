"""The commands of the samovar program."""

import json
import subprocess
import xml.etree.ElementTree as ElementTree

from programs.database import tags
from programs.harness import ROOT, ProgramTest, step, transformation

Step = tuple[str, str]
DUMMY = ("Dummy", "")


def grid(*values: object, name: str = "id", kind: str = "Integer", mask: str = "") -> Step:
    lines = "".join(f"<line>{tags(item=value)}</line>" for value in values)
    return "DataGrid", f"<fields><field>{tags(name=name, type=kind, format=mask)}</field></fields><data>{lines}</data>"


def select(name: str) -> Step:
    return "SelectValues", f"<fields><field>{tags(name=name)}</field></fields>"


def output(name: str) -> Step:
    return "TextFileOutput", f"<header>Y</header><format>UNIX</format><file>{tags(name=name, extention='txt')}</file>"


def graph(hops: str, extra: str = "", **steps: Step) -> str:
    """`hops` reads like "a>b a>c"."""
    order = "".join("<hop><from>{}</from><to>{}</to></hop>".format(*hop.split(">")) for hop in hops.split())
    body = "".join(step(name, *definition) for name, definition in steps.items())
    return f"<transformation><info><name>main</name></info><order>{order}</order>{body}{extra}</transformation>"


def job(kind: str, options: str = "", on_failure: str = "") -> str:
    """START, then one entry, and perhaps one of the type `on_failure` behind its failure hop."""
    entries = "<entry><name>START</name><type>SPECIAL</type><start>Y</start></entry>"
    entries += f"<entry><name>work</name><type>{kind}</type>{options}</entry>"
    hops = f"<hop><from>START</from><to>work</to>{tags(enabled='Y', unconditional='Y')}</hop>"
    if on_failure:
        entries += f"<entry><name>after</name><type>{on_failure}</type></entry>"
        hops += f"<hop><from>work</from><to>after</to>{tags(enabled='Y', evaluation='N', unconditional='N')}</hop>"
    return f"<job><name>main</name><entries>{entries}</entries><hops>{hops}</hops></job>"


def beside(name: str) -> str:
    return tags(filename="${Internal.Entry.Current.Directory}/" + name)


class SamovarTest(ProgramTest):
    def samovar(self, *arguments: str, code: int = 0) -> str:
        return self.finish(self.start("samovar", *arguments), code)

    def files(self) -> list[str]:
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file())


class Check(SamovarTest):
    def assert_finds(self, flow: str, *expected: str, arguments: tuple[str, ...] = ()) -> None:
        """Each of `expected` is the start of "severity kind step: message", for the flow and then its sub-files."""
        self.write("main.xml", flow)
        code = int(any(problem.startswith("error") for problem in expected))
        lines = self.samovar("check", "--json", *arguments, "main.xml", code=code).splitlines()
        found = ["{severity} {kind} {step}: {message}".format(**problem)
                 for line in lines for problem in json.loads(line)["problems"]]
        self.assertEqual(len(found), len(expected), found)
        self.assertEqual([one[:len(start)] for one, start in zip(found, expected)], list(expected))

    def test_nothing_runs(self) -> None:
        self.assert_finds(transformation(a=grid(1), b=output("made")))
        self.assert_finds(job("CREATE_FILE", tags(filename="made")))
        self.assertEqual(self.files(), ["main.xml"])

    def test_the_examples_are_ready(self) -> None:
        self.assertRegex(self.samovar("check", str(ROOT / "examples/orders")), r"(\d+) of \1 files? ready")

    def test_files_that_cannot_be_loaded(self) -> None:
        for text in ("", "<transformation>", "<html/>", graph("a>b b>a", a=DUMMY, b=DUMMY), graph("a>gone", a=DUMMY)):
            self.assert_finds(text, "error invalid : ")
        self.assertIn("cannot open", self.samovar("check", "absent.ktr", code=1))
        self.assertIn("no .ktr or .kjb file", self.samovar("check", ".", code=2))

    def test_what_is_unsupported(self) -> None:
        self.assert_finds(graph("a>b", a=("Mongo", ""), b=select("any"), unwired=("Kafka", "")),
                          "error unsupported a: the step type 'Mongo'")
        self.assert_finds(job("NAGIOS"), "error unsupported work: the job entry type 'NAGIOS'")
        self.assert_finds(transformation(a=grid(1), b=output("s3://key:secret@bucket/x")),
                          "error unsupported b: files at s3: addresses are not supported")
        script = "<jsScripts><jsScript><jsScript_script>new java.net.Socket()</jsScript_script></jsScript></jsScripts>"
        self.assert_finds(transformation(a=grid(1), b=("ScriptValueMod", script)), "error unsupported b: line 1")

    def test_connections(self) -> None:
        def reading(connection: str) -> str:
            return graph("a>b", f"<connection><name>db</name>{connection}</connection>" if connection else "",
                         a=("TableInput", tags(connection="db", sql="select 1")), b=select("unknowable"))

        self.assert_finds(reading(tags(type="SQLITE", database="new.db")))
        self.assert_finds(reading(tags(type="HIVE2")), "error unsupported a: the connection 'db' has the type 'HIVE2'")
        self.assert_finds(reading(""), "warning connection a: the database connection 'db' is not defined")
        url = f"<attributes><attribute>{tags(code='CUSTOM_URL', attribute='${URL}')}</attribute></attributes>"
        self.assert_finds(reading(tags(type="GENERIC") + url))
        self.assertEqual(self.files(), ["main.xml"])

    def test_a_missing_field_is_reported_once(self) -> None:
        self.assert_finds(transformation(a=grid(1), b=select("name"), c=select("other")),
                          "error field b: there is no field 'name'; the rows have id")

    def test_branches_that_no_row_need_take(self) -> None:
        condition = f"<compare><condition>{tags(leftvalue='id', function='IS NULL')}</condition></compare>"
        choose = ("FilterRows", tags(send_true_to="c", send_false_to="d") + condition)
        self.assert_finds(graph("a>b b>c b>d", a=grid(1), b=choose, c=select("stale"), d=DUMMY), "warning field c")
        self.assert_finds(graph("a>b b>c", a=grid(1), b=choose, c=DUMMY, d=DUMMY), "error graph b: it sends rows to")
        self.assert_finds(transformation(a=select("stale"), b=DUMMY), "warning field a")
        self.pan("-file=main.xml")

    def test_what_only_a_run_would_set(self) -> None:
        flow = transformation(a=("RowGenerator", tags(limit="${N}")), b=("Dummy", tags(copies="${N}")))
        declared = f"<parameters><parameter>{tags(name='N')}</parameter></parameters></info>"
        for text in (flow, flow.replace("</info>", declared)):
            self.assert_finds(text)
            self.assert_finds(text, "error ", "error option b", arguments=("--param", "N=many"))

    def test_windows_paths(self) -> None:
        flow = transformation(a=grid(1), b=output("C:\\data\\x"))
        self.assert_finds(flow, "warning path b")
        self.assert_finds(flow, arguments=("--map-path", "C:\\data=/srv"))
        self.assert_finds(flow, arguments=("--errors-only",))

    def test_likely_mistakes(self) -> None:
        keys = f"<fields><field>{tags(name='id')}</field></fields>"
        self.assert_finds(transformation(a=grid(1), b=("Unique", keys)), "warning mistake b: it needs sorted rows")
        self.assert_finds(transformation(a=grid(1), s=("SortRows", keys), d=DUMMY, b=("Unique", keys)))
        self.assert_finds(transformation(a=grid(1), b=("SortRows", keys + tags(copies=2))),
                          "warning mistake b: it needs to see all rows")
        self.assert_finds(graph("a>c b>c", a=grid(1), b=grid(1, name="n"), c=select("n")),
                          "warning mistake c: rows are merged by position")
        for mask in ("yyyy-mm-dd", "dd/mm/yy HH:mm", "HH:MM", "YYYY-MM-dd", "yyyy-MM-DD"):
            self.assert_finds(transformation(a=grid(kind="Date", mask=mask), b=DUMMY), "warning mistake a: in the mask")
        for mask in ("yyyy-MM-dd'T'HH:mm", "mm:ss", "dd HH:mm", "YYYY-ww", "yyyy 'mm'"):
            self.assert_finds(transformation(a=grid(kind="Date", mask=mask), b=DUMMY))

    def test_sub_files(self) -> None:
        self.assert_finds(job("TRANS", beside("sub.ktr")), "error sub-file work: cannot find")
        self.assert_finds(job("TRANS", beside("sub.ktr"), "ABORT"), "error sub-file work: cannot find")
        self.assert_finds(job("TRANS", beside("sub.ktr"), "SUCCESS"), "warning sub-file work: cannot find")
        self.assert_finds(job("TRANS", beside("${NAME}.ktr")))
        self.write("sub.ktr", transformation(a=("Mongo", ""), b=DUMMY))
        self.write("mid.kjb", job("TRANS", beside("sub.ktr")))
        self.assert_finds(job("JOB", beside("mid.kjb")), "error sub-file work", "error sub-file", "error unsupported a")
        self.assert_finds(job("JOB", beside("main.xml")))

    def test_injection_templates(self) -> None:
        self.write("template.ktr", transformation(a=grid(1), b=("SelectValues", "")))
        self.assert_finds(transformation(a=grid(1), b=("MetaInject", beside("template.ktr"))))
        mapping = f"<mappings><mapping>{tags(target_step_name='b', target_attribute_key='TEA')}</mapping></mappings>"
        self.assert_finds(transformation(a=grid(1), b=("MetaInject", beside("template.ktr") + mapping)),
                          "error unsupported b: the template's step 'b' does not support the injection key 'TEA'")

    def test_the_summary_ranks_obstacles(self) -> None:
        for name, kind in (("a", "Kafka"), ("b", "Mongo"), ("deep/c", "Mongo"), ("d", "Dummy")):
            self.write(f"flows/{name}.ktr", transformation(a=(kind, ""), b=DUMMY))
        self.assertRegex(self.samovar("check", "flows", code=1),
                         r"(?s)flows/deep/c.ktr.*1 of 4 files ready.*2 files +[^\n]*Mongo.*1 file +[^\n]*Kafka")


class Preview(SamovarTest):
    def preview(self, flow: str, name: str, *arguments: str, code: int = 0) -> str:
        self.write("main.ktr", flow)
        return self.samovar("preview", "main.ktr", "--step", name, *arguments, code=code)

    def test_later_steps_do_not_run_and_rows_are_dealt_as_in_a_run(self) -> None:
        flow = graph("a>b a>c b>d", a=grid(1, 2, "", 4), b=DUMMY, c=output("c"), d=("Mongo", ""))
        self.assertEqual(self.preview(flow, "b"), "id\nInteger\n-------\n1\n<null>\n(2 rows)\n")
        self.assertEqual(self.files(), ["main.ktr"])

    def test_it_stops_a_long_source(self) -> None:
        flow = transformation(a=("RowGenerator", tags(limit=10**15)), b=("Sequence", tags(valuename="n", start_at=1)))
        self.assertRegex(self.preview(flow, "b", "--rows", "3"), r"\n1\n2\n3\n\(the first 3 rows\)")

    def test_writers_need_leave(self) -> None:
        writing = transformation(a=grid(1), b=output("made"), c=DUMMY)
        self.write("sub.ktr", writing)
        calling = transformation(a=grid(1), b=("TransExecutor", beside("sub.ktr")))
        for flow, name in ((writing, "b"), (writing, "c"), (calling, "b")):
            self.assertIn("would run 'b'", self.preview(flow, name, code=2))
        self.assertNotIn("made.txt", self.files())
        self.preview(writing, "c", "--allow-writes")
        self.assertEqual(self.read("made.txt"), "id\n1\n")

    def test_failures(self) -> None:
        flow = transformation(a=grid(1), b=select("name"))
        self.assertIn("there is no field 'name'", self.preview(flow, "b", code=1))
        self.assertIn("the file has 'a', 'b'", self.preview(flow, "c", code=2))


class FlowTests(SamovarTest):
    def write_flow(self, *values: object) -> None:
        self.write("flow.ktr", transformation(a=grid(*values), b=output("${OUT}")))

    def test_record_then_compare(self) -> None:
        self.write_flow(1, 2)
        self.write("t/a&b/test.properties", "flow=../../flow.ktr\nparam.OUT=${TEST_DIR}/out/x\nrows.ids=a\n")
        self.write("t/a&b/input.txt", "unchanged")
        self.assertIn("rows/ids.jsonl is not expected", self.samovar("test", "t", code=1))
        self.write("t/a&b/expected/files/stale", "")
        self.samovar("test", "t", "--record")
        self.assertEqual(self.files(), ["flow.ktr", *(f"t/a&b/{name}" for name in (
            "expected/files/out/x.txt", "expected/rows/ids.jsonl", "input.txt", "test.properties"))])
        self.assertEqual(self.read("t/a&b/expected/rows/ids.jsonl"), '[{"name": "id", "type": "Integer"}]\n[1]\n[2]\n')
        self.assertEqual(self.samovar("test", "t"), "ok a&b\n1 test, 0 failed.\n")

        self.write_flow(1, 3)
        log = self.samovar("test", "t", "--junit", "junit.xml", code=1)
        self.assertIn("rows/ids.jsonl differs in line 3\n    expected: [2]\n    actual:   [3]", log)
        suite = ElementTree.fromstring(self.read("junit.xml"))
        self.assertEqual((suite.get("tests"), suite.get("failures"), suite[0].get("name")), ("1", "1", "a&b"))
        self.assertEqual(suite[0][0].get("message"), "files/out/x.txt differs in line 3")

    def test_what_may_vary(self) -> None:
        for key, other in (("unordered=Y", (2, 1)), ("ignore_fields=other, ID", (3, 4))):
            self.write("t/test.properties", f"flow=../flow.ktr\nparam.OUT=x\nrows.a=a\nignore_files=x.*\n{key}")
            self.write_flow(1, 2)
            self.samovar("test", "t", "--record")
            self.write_flow(*other)
            self.samovar("test", "t")
            self.write_flow(1)
            self.assertIn("actual:   (the end)", self.samovar("test", "t", code=1))

    def test_failures_and_jobs(self) -> None:
        self.write("t/main.kjb", job("ABORT"))
        self.write("t/main.ktr", transformation(a=grid(1), b=select("name")))
        self.write("t/fine.kjb", job("SUCCESS"))
        for text, code, message in (("flow=main.kjb", 1, "the run failed"), ("flow=fine.kjb", 0, "ok t"),
                                    ("flow=main.ktr\nfails_with=no field 'name'", 0, "ok t"),
                                    ("flow=main.ktr\nfails_with=disk", 1, "the run failed"),
                                    ("flow=fine.kjb\nfails_with=x", 1, "should have failed"),
                                    ("flow=main.ktr\nrows.../../x=a", 1, "unknown key"), ("", 1, "names no flow")):
            self.write("t/test.properties", text)
            self.assertIn(message, self.samovar("test", "t", code=code))


class SmallCommands(SamovarTest):
    def test_show(self) -> None:
        self.write("a.ktr", transformation(**{"&lt;b&gt;": grid(1), "end": DUMMY}))
        self.write("a.kjb", job("SUCCESS"))
        for file, name in (("a.ktr", "<b>"), ("a.kjb", "work")):
            self.assertIn(name, list(ElementTree.fromstring(self.samovar("show", file)).itertext()))

    def test_steps(self) -> None:
        self.assertRegex(self.samovar("steps"), r"(?s)step +SortRows +Sort rows\n.*entry +SHELL")
        self.assertRegex(self.samovar("steps", "sort rows"), r"fields/field \(list\)")
        self.samovar("steps", "Mongo", code=2)

    def test_encr(self) -> None:
        self.assertEqual(self.samovar("encr", "-kettle", "password"), "Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde\n")
        self.assertEqual(self.samovar("encr", "-carte", "cluster"), "OBF:1v8w1uh21z7k1ym71z7i1ugo1v9q\n")
        self.assertEqual(self.samovar("encr", "${PASSWORD}"), "${PASSWORD}\n")
        piped = self.start("samovar", "encr", stdin=subprocess.PIPE).communicate("-a b\n")[0]
        self.assertEqual(piped, self.samovar("encr", "-a b"))
        self.samovar("encr", "two", "words", code=2)

    def export(self, *places: tuple[str, str]) -> None:
        jobs = "".join(job("CONNECTED_TO_REPOSITORY", tags(isspecificrep="Y", repname="site")).replace(
            "<name>main</name>", tags(name=name, directory=directory)) for directory, name in places)
        self.write("export.xml", f"<repository><transformations>{transformation(a=grid(1), b=DUMMY)}</transformations>"
                                 f"<jobs>{jobs}</jobs></repository>")

    def test_an_imported_repository_runs(self) -> None:
        self.export(("/nächte/daily", "load"))
        self.assertIn("Wrote 2 files", self.samovar("import", "export.xml", "repo"))
        self.assertIn("give --overwrite", self.samovar("import", "export.xml", "repo", code=1))
        self.samovar("import", "export.xml", "repo", "--overwrite")
        for name, code in (("site", 0), ("other", 1)):
            entry = tags(id="KettleFileRepository", name=name, base_directory=self.folder / "repo")
            self.write("repositories.xml", f"<repositories><repository>{entry}</repository></repositories>")
            self.finish(self.start("kitchen", f"-rep={name}", "-dir=/nächte/daily", "-job=load"), code)
        self.finish(self.start("kitchen", "-file=repo/nächte/daily/load.kjb"), 1)
        self.pan("-rep=other", "-trans=main")

    def test_names_cannot_leave_the_target(self) -> None:
        (self.folder / "a/repo").mkdir(parents=True)
        (self.folder / "a/repo/link").symlink_to(self.folder / "a")
        self.export(("/..", "x"), ("/", "../x"), ("/link", "x"), ("/", ""), ("/", "twice"), ("", "twice"))
        self.assertIn("left out 5", self.samovar("import", "export.xml", "a/repo/", "--overwrite", code=1))
        self.assertEqual(self.files(), ["a/repo/main.ktr", "a/repo/twice.kjb", "export.xml"])
