import json
import signal
import zipfile
from typing import Any

from .harness import ProgramTest, step, transformation
from .test_kitchen import Entry, grid, job, running, shell

HERE = "${Internal.Entry.Current.Directory}"
MANY = ("RowGenerator", "<limit>60000</limit><fields><field><name>n</name><type>Integer</type><nullif>1</nullif>"
                        "</field></fields>")
ENDLESS = ("RowGenerator", "<limit>999999999999</limit>")
FAIL = ("Abort", "<row_threshold>0</row_threshold><abort_option>ABORT_WITH_ERROR</abort_option>")
MAP_IN, MAP_OUT, DUMMY = ("MappingInput", ""), ("MappingOutput", ""), ("Dummy", "")
OUTCOME = ("<group_size>1</group_size><execution_result_target_step>out</execution_result_target_step>"
           "<execution_result_field>ok</execution_result_field>")


def calling(kind: str, file: str, options: str = "") -> Entry:
    return kind, f"<filename>{HERE}/{file}</filename>{options}"


def named(kind: str, folder: str, name: str) -> Entry:
    tag = f"{kind.lower()}name"
    return kind, f"<{tag}>{name}</{tag}><directory>{folder}</directory>"


def graph(hops: str, **steps: Entry) -> str:
    """Hops read "a>b"; each step copies its rows to all of its hops."""
    order = "".join("<hop><from>{}</from><to>{}</to></hop>".format(*hop.split(">")) for hop in hops.split())
    body = "".join(step(name, kind, "<distribute>N</distribute>" + options) for name, (kind, options) in steps.items())
    return f"<transformation><info><size_rowset>10</size_rowset></info><order>{order}</order>{body}</transformation>"


def writing(file: str) -> Entry:
    return "TextFileOutput", f"<file><name>{file}</name></file>"


def injecting(*mappings: tuple[str, str, str], more: str = "") -> Entry:
    """Each mapping is a key of the template's step `t`, a source step and a field or constant."""
    listed = "".join("<mapping><target_step_name>t</target_step_name>"
                     f"<target_attribute_key>{key}</target_attribute_key>"
                     f"<source_step>{source}</source_step><source_field>{field}</source_field></mapping>"
                     for key, source, field in mappings)
    return calling("MetaInject", "sub.ktr", f"<source_step>t</source_step><mappings>{listed}</mappings>{more}")


class SubFlowTest(ProgramTest):
    def kitchen(self, *arguments: str, code: int = 0) -> str:
        return self.finish(self.start("kitchen", *(arguments or ["-file=main.kjb"])), code)

    def run_main(self, xml: str, code: int = 0) -> str:
        self.write("main.ktr", xml)
        return self.pan("-file=main.ktr", "--capture", "rows.json", code=code)

    def out(self, name: str = "out") -> Any:
        return json.loads(self.read("rows.json"))["steps"][name]

    def test_missing_and_broken_files_name_the_caller_and_the_path(self) -> None:
        self.write("broken.ktr", "<transformation>")
        for entry, message in [(running("gone.ktr"), f"there is no file {self.folder}/gone.ktr"),
                               (named("JOB", "/etl", "gone"), f"/etl/gone.kjb or {self.folder}/etl/gone.kjb"),
                               (running("broken.ktr"), f"{self.folder}/broken.ktr, line 1")]:
            self.write("main.kjb", job("START-load", load=entry))
            self.assertRegex(self.kitchen(code=1), f"load - ERROR.*{message}")
        for kind in ["Mapping", "SimpleMapping", "TransExecutor", "JobExecutor", "MetaInject"]:
            log = self.run_main(transformation(rows=MANY, call=calling(kind, "gone")), 3)
            self.assertRegex(log, f"call.0 - ERROR.*there is no file {self.folder}/gone")

    def test_repository_names_resolve_in_the_folder_tree(self) -> None:
        self.write("etl/daily/main.kjb", job("START-a a>b", a=named("JOB", "/shared", "a"), b=named("JOB", "/", "b"))
                   .replace("<job>", "<job><directory>/daily</directory>"))
        for name in ["shared/a", "b", "daily/b"]:
            self.write(f"etl/{name}.kjb", job("START-x", x=shell(f"echo {name} >> done")))
        self.assertIn(f"Using the file {self.folder}/etl/shared/a.kjb", self.kitchen("-file=etl/daily/main.kjb"))
        self.assertEqual(self.read("done").split(), ["shared/a", "b"])

    def test_the_jobs_folder_in_a_steps_reference_is_the_steps_own(self) -> None:
        self.write("etl/sub.ktr", transformation(a=MAP_IN, b=writing("inner"), c=MAP_OUT))
        call = "SimpleMapping", "<filename>${Internal.Job.Filename.Directory}/sub.ktr</filename>"
        self.write("etl/main.ktr", transformation(rows=grid("a", "1"), call=call))
        self.write("main.kjb", job("START-a", a=calling("TRANS", "etl/main.ktr")))
        self.kitchen()
        self.assertEqual(self.read("inner").split(), ["1"])

    def test_a_changed_file_is_read_again(self) -> None:
        self.write("sub.kjb", job("START-x", x=shell("echo 1 >> done")))
        sub = calling("JOB", "sub.kjb")
        edit = shell("cp -p sub.kjb old; sed -i 's/echo 1/echo 2/' sub.kjb; touch -r old sub.kjb")
        self.write("main.kjb", job("START-a a>b b>c", a=sub, b=edit, c=sub))
        self.kitchen()
        self.assertEqual(self.read("done").split(), ["1", "2"])

    def test_endless_recursion_stops_at_the_limit(self) -> None:
        for kind, code in [("TransExecutor", 1), ("MetaInject", 1), ("Mapping", 3)]:
            call = calling(kind, "main.ktr", "<group_size>1</group_size><mappings/>")
            log = self.run_main(transformation(rows=grid("a", "1", "2"), call=call), code)
            self.assertIn("sub-flows nest deeper than the limit of 100", log)
        self.write("main.kjb", job("START-a a-b", a=calling("TRANS", "main.ktr"), b=calling("TRANS", "main.ktr")))
        self.write("main.ktr", transformation(rows=grid("a", "1"), call=calling("JobExecutor", "main.kjb")))
        self.assertIn("limit of 100", self.kitchen(code=1))
        self.write("main.kjb", job("START-a", a=calling("JOB", "other.kjb")))
        self.write("other.kjb", job("START-a", a=calling("JOB", "main.kjb")))
        self.assertIn("main.kjb may not call itself", self.kitchen(code=1))

    def test_remote_runs_are_refused(self) -> None:
        for option, message in [("<cluster>Y</cluster>", "running on a cluster"),
                                ("<slave_server_name>far</slave_server_name>", "remote server .far."),
                                ("<run_configuration>Spark</run_configuration>", "run configuration .Spark.")]:
            self.write("main.kjb", job("START-a", a=calling("TRANS", "sub.ktr", option)))
            self.assertRegex(self.kitchen(code=1), message)

    def test_a_variable_may_name_the_run_configuration(self) -> None:
        self.write("sub.ktr", transformation(rows=grid("a", "1"), end=DUMMY))
        self.write("main.kjb", job("START-a", a=calling("TRANS", "sub.ktr",
                                                        "<run_configuration>${DAY}</run_configuration>")))
        self.kitchen("-file=main.kjb", "-param:DAY=Pentaho local")
        self.assertRegex(self.kitchen("-file=main.kjb", "-param:DAY=Spark", code=1), "run configuration .Spark.")

    def test_a_safe_stop_in_an_executor_ends_its_callers_input(self) -> None:
        stop = "Abort", "<row_threshold>0</row_threshold><abort_option>SAFE_STOP</abort_option>"
        self.write("sub.ktr", transformation(rows=grid("a", "1"), stop=stop))
        call = calling("TransExecutor", "sub.ktr", "<group_size>5000</group_size>")
        self.write("main.ktr", transformation(rows=ENDLESS, call=call))
        self.pan("-file=main.ktr")

    def test_execution_result_is_false_for_a_failed_run(self) -> None:
        self.write("bad.ktr", transformation(rows=grid("a", "1"), fail=FAIL))
        self.write("good.ktr", transformation(rows=grid("a", "1"), end=DUMMY))
        for name, expected in [("bad", False), ("good", True)]:
            self.write(f"{name}.kjb", job("START-a", a=calling("TRANS", f"{name}.ktr")))
            for kind, extension in [("TransExecutor", ".ktr"), ("JobExecutor", ".kjb")]:
                call = calling(kind, name + extension, OUTCOME)
                self.run_main(transformation(rows=grid("a", "1", "2"), call=call, out=DUMMY))
                self.assertEqual(self.out()["rows"], [[expected], [expected]])

    def test_a_split_and_rejoin_through_a_sub_flow_finishes(self) -> None:
        streamed = injecting(more="<stream_source_step>rows</stream_source_step>"
                                  "<stream_target_step>t</stream_target_step>")
        for call, sub in [(calling("SimpleMapping", "sub.ktr"), graph("a>b", a=MAP_IN, b=MAP_OUT)),
                          (streamed, graph("t>b", t=("Injector", ""), b=DUMMY))]:
            self.write("sub.ktr", sub)
            for head, tail in [("rows", "call"), ("call", "rows")]:
                out = "Append", f"<head_name>{head}</head_name><tail_name>{tail}</tail_name>"
                self.run_main(graph("rows>call rows>out call>out", rows=MANY, call=call, out=out))
                self.assertEqual(len(self.out()["rows"]), 120000)

    def test_a_failure_on_either_side_of_a_mapping_is_no_end_of_input(self) -> None:
        call = calling("SimpleMapping", "sub.ktr")
        last = "MemoryGroupBy", ("<give_back_row>Y</give_back_row><fields><field><aggregate>n</aggregate>"
                                 "<subject>a</subject><type>COUNT_ANY</type></field></fields>")
        for inside, outside in [(FAIL, DUMMY), (DUMMY, FAIL)] * 10:
            self.write("sub.ktr", transformation(a=MAP_IN, b=inside, c=last, d=writing("inner"), e=MAP_OUT))
            log = self.run_main(transformation(rows=grid("a", "1"), first=outside, call=call, last=last,
                                               out=writing("outer")), 1)
            self.assertIn("causing abort", log)
            self.assertNotRegex(log, r"(d|out)\.0 - Finished processing .*R=1")
            self.assertEqual([name for name in ["inner", "outer"] if (self.folder / name).exists()], [])

    def test_a_stop_without_error_keeps_the_files_of_a_mapping(self) -> None:
        self.write("sub.ktr", transformation(a=MAP_IN, b=writing("inner"), c=MAP_OUT))
        stop = "Abort", "<row_threshold>5</row_threshold><abort_option>ABORT</abort_option>"
        self.write("main.ktr", transformation(rows=(MANY[0], MANY[1].replace("60000", "9" * 12)),
                                              call=calling("SimpleMapping", "sub.ktr"), stop=stop))
        self.pan("-file=main.ktr")
        self.assertGreater(len(self.read("inner").split()), 5)

    def test_a_signal_reaches_the_innermost_flow(self) -> None:
        self.write("inner.ktr", transformation(rows=ENDLESS, end=DUMMY).replace("<name>main<", "<name>inner<"))
        self.write("mapping.ktr", transformation(rows=grid("a", "1"), call=calling("TransExecutor", "inner.ktr")))
        self.write("outer.ktr", graph("call>end", call=calling("Mapping", "mapping.ktr", "<mappings/>"), end=DUMMY))
        self.write("sub.kjb", job("START-a", a=calling("TRANS", "outer.ktr")))
        self.write("main.kjb", job("START-a", a=calling("JOB", "sub.kjb")))
        process = self.start("kitchen", "-file=main.kjb")
        assert process.stdout
        next(line for line in process.stdout if "transformation [inner]" in line)
        process.terminate()
        self.finish(process, 128 + signal.SIGTERM)

    def test_injection_replaces_a_grid_and_refuses_an_unknown_key(self) -> None:
        self.write("sub.ktr", transformation(t=grid("old", "stale"), end=DUMMY))
        call = injecting(("DATA_VALUE", "cells", "v"), ("TYPE", "", "Integer"), ("NAME", "names", "v"))
        steps = {"names": grid("v", "a", "b"), "cells": grid("v", "1", "2", "3", "4"), "out": DUMMY}
        self.run_main(graph("names>call cells>call call>out", call=call, **steps))
        self.assertEqual([field["name"] for field in self.out()["fields"]], ["a", "b"])
        self.assertEqual(self.out()["rows"], [[1, 2], [3, 4]])
        log = self.run_main(transformation(call=injecting(("NOPE", "", "x")), out=DUMMY), 3)
        self.assertRegex(log, "does not support the injection key .NOPE.; it has NAME")

    def test_a_null_leaves_the_templates_value_and_a_number_ignores_its_mask(self) -> None:
        fields = "".join(f"<field><name>{name}</name><rename>{name}2</rename></field>" for name in "ab")
        twice = "<fields><field><name>a</name></field><field><name>a</name><rename>b</rename></field></fields>"
        self.write("sub.ktr", transformation(rows=grid("a", "1"), copy=("SelectValues", twice),
                                             t=("SelectValues", f"<fields>{fields}</fields>")))
        numbers = "DataGrid", ("<fields><field><name>v</name><type>Integer</type><format>000</format></field></fields>"
                               "<data><line><item/></line><line><item>7</item></line></data>")
        call = injecting(("FIELD_RENAME", "names", "v"), ("FIELD_NAME", "", ""))
        self.run_main(transformation(names=numbers, call=call, out=DUMMY))
        self.assertEqual([field["name"] for field in self.out()["fields"]], ["a2", "7"])

    def test_injection_names_the_streams_of_a_multiway_join(self) -> None:
        join = "MultiwayMergeJoin", "<number_input>1</number_input><step0>stale</step0>"
        self.write("sub.ktr", graph("a>t b>t", a=grid("x", "1", "2"), b=grid("y", "2"), t=join))
        call = injecting(("INPUT_STEPS", "steps", "v"), ("KEY_FIELDS", "keys", "v"))
        self.run_main(graph("steps>call keys>call call>out", steps=grid("v", "b", "a"), keys=grid("v", "y", "x"),
                            call=call, out=DUMMY))
        self.assertEqual([field["name"] for field in self.out()["fields"]], ["y", "x"])
        self.assertEqual(self.out()["rows"], [["2", "2"]])

    def test_stale_injection_lines_are_passed_over(self) -> None:
        self.write("sub.ktr", transformation(t=grid("a", "1"), end=DUMMY))
        kind, options = injecting(("TYPE", "", "Integer"), ("NAME", "gone", "v"))
        log = self.run_main(transformation(call=(kind, options.replace("name>t<", "name>old<", 1)), out=DUMMY))
        self.assertRegex(log, "TYPE is not injected: the template has no step .old.")
        self.assertRegex(log, "NAME is not injected: no hop comes from .gone.")
        self.assertEqual(self.out()["rows"], [["1"]])

    def test_rows_are_streamed_to_any_step_of_a_template(self) -> None:
        self.write("sub.ktr", transformation(first=DUMMY, t=DUMMY))
        call = injecting(more="<stream_source_step>rows</stream_source_step>"
                              "<stream_target_step>first</stream_target_step>")
        self.run_main(transformation(rows=grid("a", "1", "2"), call=call, out=DUMMY))
        self.assertEqual(self.out()["rows"], [["1"], ["2"]])

    def test_a_run_from_a_repository_saves_the_injected_template_there(self) -> None:
        self.write("repositories.xml", "<repositories><repository><id>KettleFileRepository</id><name>r</name>"
                                       f"<base_directory>{self.folder}/r</base_directory></repository></repositories>")
        self.write("r/etl/sub.ktr", transformation(t=grid("a", "1"), end=DUMMY))
        for target, file in [("made", "etl/made"), ("/../new/made.ktr", "new/made")]:
            call = injecting(("NAME", "", "fresh"), more=f"<target_file>{target}</target_file>")
            self.write("r/etl/main.ktr", transformation(call=call, out=DUMMY))
            self.pan("-rep=r", "-dir=/etl", "-trans=main")
            self.assertIn("<name>fresh</name>", self.read(f"r/{file}.ktr"))

    def test_a_simple_mapping_renames_leniently(self) -> None:
        constant = "Constant", "<fields><field><name>b</name><type>String</type></field></fields>"
        self.write("sub.ktr", transformation(a=MAP_IN, b=constant, c=MAP_OUT))

        def paths(outside: str) -> str:
            return (f"<mappings><input><mapping><connector><parent>{outside}</parent><child>a</child></connector>"
                    "</mapping></input><output><mapping><connector><parent>b</parent><child>a</child></connector>"
                    "</mapping></output></mappings>")

        for kind, outside, names in [("SimpleMapping", "gone", ["a", "a"]), ("Mapping", "a", ["a", "a_1"])]:
            self.run_main(transformation(rows=grid("a", "1"), out=calling(kind, "sub.ktr", paths(outside)), end=DUMMY))
            self.assertEqual([field["name"] for field in self.out("end")["fields"]], names)
        self.run_main(transformation(rows=grid("a", "1"), call=calling("Mapping", "sub.ktr", paths("gone"))), 1)

    def test_a_secret_variable_is_not_logged(self) -> None:
        field = "<fields><field><field_name>a</field_name><variable_name>DB_PASSWORD</variable_name></field></fields>"
        log = self.run_main(transformation(rows=grid("a", "hunter2"), keep=("SetVariable", field)))
        self.assertIn("DB_PASSWORD", log)
        self.assertNotIn("hunter2", log)

    def test_an_export_runs_without_its_sources(self) -> None:
        self.write("src/main.kjb", job("START-a a>b", a=named("TRANS", "/one", "sub"),
                                       b=calling("TRANS", "two/sub.ktr")))
        self.write("src/one/sub.ktr", transformation(rows=grid("a", "1"), call=calling("SimpleMapping", "../map.ktr")))
        self.write("src/two/sub.ktr", transformation(rows=grid("a", "2"), out=writing("two")))
        self.write("src/map.ktr", transformation(a=MAP_IN, b=writing("one"), c=MAP_OUT))
        option = self.kitchen("-file=src/main.kjb", "-export=all.zip", code=7).split("'")[-2]
        self.assertFalse((self.folder / "one").exists())
        with zipfile.ZipFile(self.folder / "all.zip") as archive:
            self.assertEqual(sorted(archive.namelist()), ["2_sub.ktr", "main.kjb", "map.ktr", "sub.ktr"])
        (self.folder / "src/map.ktr").unlink()
        self.assertIn("map.ktr", self.kitchen("-file=src/main.kjb", "-export=less.zip", code=2))
        self.assertFalse((self.folder / "less.zip").exists())
        (self.folder / "src").rename(self.folder / "moved")
        self.kitchen(option)
        self.assertEqual((self.read("one").split(), self.read("two").split()), (["1"], ["2"]))
