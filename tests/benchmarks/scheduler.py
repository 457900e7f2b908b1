"""Times etlauto with SQLite and real scripts. From tests/: python3 -m benchmarks.scheduler"""

import os
import statistics
import time
from pathlib import Path

from programs.harness import ProgramTest
from programs.scheduler import Site, wait_until

BLOCKED = 10_000
CHAIN = 40


class Benchmark(ProgramTest):
    def make_site(self, name: str) -> Site:
        """One whose scripts can say that they run by writing a line to the pipe that `self.signals` reads."""
        site = Site(self, name)
        os.mkfifo(site.home / "pipe")
        self.signals = self.enterContext((site.home / "pipe").open("r+b", buffering=0))
        return site

    def time_to_signal(self, site: Site, control: str) -> float:
        start = time.perf_counter()
        site.deliver(control)
        self.signals.readline()
        return time.perf_counter() - start

    def latency(self, blocked: int) -> None:
        site = self.make_site(f"blocked{blocked}")
        held = [f"DWH.B{number}" for number in range(blocked)]
        site.define("{job: DWH.A, sources: [A]}", "DWH.NEVER",
                    f"{{job: DWH.V, JobType: V, streams: [{','.join(held)}]}}",
                    *(f"{{job: {name}, dependencies: [DWH.NEVER]}}" for name in held))
        site.script("A", "echo > $AUTO_HOME/pipe")
        server = site.serve()
        site.command("run", "DWH.V", "2027-01-01")
        wait_until(lambda: site.sql("SELECT COUNT(*) FROM ETL_Job_Queue WHERE State = 'Pending'") == [str(blocked)])
        times = []
        for year in range(2001, 2101):
            time.sleep(0.05)
            times.append(self.time_to_signal(site, f"dir.a{year}0101") * 1000)
        print(f"| control file to script, {blocked:,} blocked requests | median {statistics.median(times):.1f} ms, "
              f"worst of {len(times)} {max(times):.1f} ms |")
        time.sleep(0.5)
        before = cpu_seconds(server.pid)
        time.sleep(10)
        print(f"| CPU in 10 idle seconds, {blocked:,} blocked requests | "
              f"{(cpu_seconds(server.pid) - before) * 1000:.2f} ms |")

    def chain(self) -> None:
        site = self.make_site("chain")
        site.define("{job: DWH.J1, sources: [A], streams: [DWH.J2]}",
                    *(f"{{job: DWH.J{n}, streams: [DWH.J{n + 1}]}}" for n in range(2, CHAIN)), f"DWH.J{CHAIN}")
        for number in range(1, CHAIN + 1):
            site.script(f"J{number}", "echo > $AUTO_HOME/pipe" if number == CHAIN else "true")
        site.serve()
        print(f"| a chain of {CHAIN} jobs | {self.time_to_signal(site, 'dir.a20270101'):.2f} s |")

    def throughput(self) -> None:
        site = self.make_site("many")
        jobs, days = 50, 100
        site.define(*(f"DWH.J{number}" for number in range(jobs)))
        for number in range(jobs):
            site.script(f"J{number}", "true")
            site.command("backfill", f"DWH.J{number}", "2027-01-01", "2027-04-10")
        start = time.perf_counter()
        site.serve()
        wait_until(lambda: not site.sql("SELECT 1 FROM ETL_Job_Queue LIMIT 1"), pause=0.1)
        seconds = time.perf_counter() - start
        self.assertEqual(site.sql("SELECT COUNT(*) FROM ETL_Job_Status WHERE JobStatus = 'Done'"), [str(jobs * days)])
        print(f"| job starts a minute, over {jobs * days:,} runs | {jobs * days / seconds * 60:,.0f} |")


def cpu_seconds(process: int) -> float:
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e9


def main() -> None:
    benchmark = Benchmark()
    benchmark.setUp()
    try:
        benchmark.latency(0)
        benchmark.latency(BLOCKED)
        benchmark.chain()
        benchmark.throughput()
    finally:
        benchmark.doCleanups()


if __name__ == "__main__":
    main()
