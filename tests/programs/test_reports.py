"""What an operator sees of a run: reports, stalls, time-outs and the JSON log."""

import json
import os
import re
import signal
import subprocess
from base64 import b64decode
from typing import Any
from urllib.parse import unquote
from xml.sax.saxutils import escape

from .harness import ROOT, ProgramTest, chromium_flags, transformation
from .test_kitchen import grid, job, running, shell

ORDERS = f"-file={ROOT}/examples/orders/clean_orders.ktr"
HOSTILE = "</td><script>document.title='run'</script>"

# Added to a copy of the page, to tell what the browser made of it.
PROBE = """<script>
const boxes = [...document.querySelectorAll('.node rect')].map(node => node.getBoundingClientRect());
const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const texts = selector => [...document.querySelectorAll(selector)].map(element => element.textContent);
document.body.textContent = btoa(escape(JSON.stringify({
  title: document.title, nodes: boxes.length, hops: texts('.hop text'), tags: texts('.ledger .tag'),
  overlaps: boxes.filter(a => boxes.some(b => a != b && meet(a, b))).length, rejects: texts('.rejects td'),
  ledger: texts('.ledger tr').length - 1, timeline: texts('.timeline tr').length - 1,
  overflows: document.documentElement.scrollWidth > innerWidth,
  loaded: performance.getEntriesByType('resource').length})));
</script>"""


def rejecting(*values: str, field: str = "amount") -> str:
    convert = f"<fields><meta><name>{field}</name><rename>{field}</rename><type>Integer</type></meta></fields>"
    flow = transformation(rows=grid(field, *values), convert=("SelectValues", convert), bad=("Dummy", ""))
    return flow.replace("</transformation>", "<step_error_handling><error><source_step>convert</source_step>"
                        "<target_step>bad</target_step><is_enabled>Y</is_enabled></error></step_error_handling>"
                        "</transformation>")


class Reports(ProgramTest):
    def report(self) -> Any:
        return json.loads(self.read("report.json"))

    def in_chromium(self) -> Any:
        page = re.sub("<meta http-equiv[^>]*>", "", self.read("report.html"))  # it would forbid the probe
        self.write("probed.html", page + PROBE)
        flags = chromium_flags(self.folder)
        dom = subprocess.run(["chromium", *flags, "--dump-dom", f"file://{self.folder}/probed.html"], check=True,
                             capture_output=True, text=True, timeout=120).stdout
        return json.loads(unquote(b64decode(dom.split("<body>")[1].split("</body>")[0]).decode()))

    def test_the_ledger_balances(self) -> None:
        self.pan(ORDERS, "-param:OUTPUT=out", "--report=report.json")
        report = self.report()
        self.assertTrue(report["success"])
        flow, = report["transformations"]
        lines = len((ROOT / "examples/orders/orders.csv").read_text().splitlines())
        written = sum(len(file.read_text().splitlines()) for file in (self.folder / "out").iterdir())
        self.assertEqual(sum(step["input"] for step in flow["steps"]), lines)
        self.assertEqual(sum(step["output"] for step in flow["steps"]), written)
        for step in flow["steps"]:
            self.assertEqual(step["rows_in"], sum(hop["rows"] for hop in flow["hops"] if hop["to"] == step["name"]))
            self.assertEqual(step["passed_on"] + step["rejected"],
                             sum(hop["rows"] for hop in flow["hops"] if hop["from"] == step["name"]) or step["rows_in"])

    def test_the_bottleneck_and_dropped_rows(self) -> None:
        self.write("main.ktr", transformation(
            rows=grid("word", "a", "b", "c"),
            slow=("Delay", "<timeout>300</timeout><scaletime>milliseconds</scaletime>"),
            keep=("FilterRows", "<condition>word = 'a'</condition>")))
        self.pan("-file=main.ktr", "--report=report.json")
        flow, = self.report()["transformations"]
        self.assertEqual(flow["bottleneck"], "slow")
        self.assertEqual([step["dropped"] for step in flow["steps"]], [0, 0, 2])
        self.assertGreater(flow["steps"][2]["starved"], flow["steps"][2]["working"])

    def test_every_kind_of_failure_leaves_a_report(self) -> None:
        self.write("unsupported.ktr", transformation(rows=grid("word", "a"), odd=("Teleport", "")))
        self.write("aborting.ktr", transformation(rows=grid("word", "a"), stop=("Abort", "")))
        for file, code, error in [("absent", 1, "absent.ktr"), ("unsupported", 3, "Teleport"), ("aborting", 1, "stop")]:
            self.pan(f"-file={file}.ktr", "--report=report.json", code=code)
            self.assertFalse(self.report()["success"])
            self.assertIn(error, self.report()["error"])
        self.assertIn(".html or .json", self.pan(ORDERS, "--report=report.pdf", code=8))

    def test_secrets_stay_out(self) -> None:
        self.environment["SAMOVAR_VAR_API_TOKEN"] = "s3cr3t"
        for flow in rejecting("hunter2", field="password"), rejecting("key=s3cr3t"):
            self.write("main.ktr", flow)
            self.pan("-file=main.ktr", "--report=report.json")
            self.assertIn("***", self.read("report.json"))
            self.assertNotRegex(self.read("report.json"), "hunter2|s3cr3t")

    def test_a_job_in_chromium_shows_text_as_text(self) -> None:
        self.write("clean.ktr", rejecting("1", escape(HOSTILE)))
        self.write("main.kjb", job("START-a a>b b>c", a=running("clean.ktr"), b=running("clean.ktr"), c=shell("false")))
        self.finish(self.start("kitchen", "-file=main.kjb", "--report=report.html"), 1)
        page = self.in_chromium()
        self.assertEqual((page["title"], page["nodes"], page["timeline"], page["loaded"]), ("main", 4 + 3, 4, 0))
        self.assertEqual(page["hops"][-2:], ["4", "2"])
        self.assertEqual(page["rejects"].count(HOSTILE), 2)

    def test_150_steps_in_chromium(self) -> None:
        self.write("main.ktr", transformation(rows=grid("word", "a"), **{f"s{n}": ("Dummy", "") for n in range(149)}))
        self.pan("-file=main.ktr", "--report=report.html")
        page = self.in_chromium()
        self.assertEqual((page["nodes"], page["ledger"], page["overlaps"], page["overflows"]), (150, 150, 0, False))
        self.assertEqual(page["tags"], ["bottleneck"])


class Stalls(ProgramTest):
    STUCK = r"step read\.0 \(R=0, W=0\) is reading \S+/pipe; waiting for it: middle\.0, last\.0"

    def start_stuck(self, *arguments: str) -> "subprocess.Popen[str]":
        """The middle step is a script, since JavaScriptCore would take SIGUSR1 for itself if it were let."""
        script = "<jsScripts><jsScript><jsScript_script>var b = a;</jsScript_script></jsScript></jsScripts>"
        os.mkfifo(self.folder / "pipe")
        read = "<filename>pipe</filename><separator>,</separator><fields><field><name>a</name></field></fields>"
        self.write("main.ktr", transformation(read=("CsvInput", read), middle=("ScriptValueMod", script),
                                              last=("Dummy", "")))
        return self.start("pan", "-file=main.ktr", *arguments)

    def line_with(self, process: "subprocess.Popen[str]", text: str) -> str:
        assert process.stdout
        return next(line for line in process.stdout if text in line)

    def test_a_stall_is_explained_unasked_and_on_sigusr1(self) -> None:
        self.environment["SAMOVAR_VAR_SAMOVAR_STALL_SECONDS"] = "1"
        process = self.start_stuck()
        self.line_with(process, "no row has moved for")
        self.assertRegex(self.line_with(process, ""), self.STUCK)
        process.send_signal(signal.SIGUSR1)
        self.line_with(process, "Status:")
        self.assertRegex(self.line_with(process, ""), self.STUCK)

    def test_a_timeout_says_what_it_cut_short_in_json(self) -> None:
        log = self.finish(self.start_stuck("--timeout=1", "--log-format=json"), 124)
        lines = [json.loads(line) for line in log.splitlines()]
        self.assertEqual({tuple(line) for line in lines}, {("time", "level", "subject", "message")})
        stop, = (line for line in lines if "time-out" in line["message"])
        self.assertEqual(stop["level"], "error")
        self.assertRegex(stop["message"], self.STUCK)

    def test_a_job_names_its_entry(self) -> None:
        self.write("main.kjb", job("START-nap", nap=shell("sleep 60")))
        self.assertIn("main: entry [nap] is running",
                      self.finish(self.start("kitchen", "-file=main.kjb", "--timeout=1"), 124))
