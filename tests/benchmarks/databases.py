"""Times the database steps on throw-away servers. From tests/: python3 -m benchmarks.databases"""

import argparse
import random
import time

from programs.database import KINDS, SERVERS, DatabaseTest, Step, on_database, tags
from programs.test_keyed_steps import VERSIONS, dimension, key, lookup, values

COLUMNS = "k bigint, qty bigint, tag varchar(20), op varchar(1)"


class Benchmark(DatabaseTest):
    def source(self, first: int, rows: int, qty: int) -> Step:
        """A file of that many consecutive keys, shuffled."""
        keys = random.Random(first).sample(range(first, first + rows), rows)
        self.write("in.csv", "".join(f"{k},{qty},tag {k},x\n" for k in keys))
        kinds = {"k": "Integer", "qty": "Integer", "tag": "String", "op": "String"}
        fields = "".join(f"<field>{tags(name=name, type=kind)}</field>" for name, kind in kinds.items())
        return "CsvInput", tags(filename="in.csv", separator=",", header="N") + f"<fields>{fields}</fields>"

    def measure(self, name: str, rows: int, table_rows: int, *steps: Step) -> None:
        """Time a chain of steps, of which the last must write `rows` rows and leave `table_rows` in the table."""
        flow = self.write_flow({f"step{number}": step for number, step in enumerate(steps, 1)})
        start = time.perf_counter()
        log = self.pan(flow)
        seconds = time.perf_counter() - start
        self.assertRegex(log, rf"step{len(steps)}\.0 .*W={rows},")
        self.assertEqual(self.sql("SELECT COUNT(*) FROM t"), [str(table_rows)])
        print(f"| {self.definition['type']} | {name} | {seconds:.2f} | {rows / seconds:,.0f} |", flush=True)

    def measure_all(self, server: str, rows: int) -> None:
        half = rows // 2
        self.use(server, f"CREATE TABLE t ({COLUMNS}, PRIMARY KEY (k))")
        self.measure("load", rows, rows, self.source(0, rows, 1), on_database("TableOutput", table="t", commit=1000))
        self.measure("extract", rows, rows, on_database("TableInput", sql="SELECT * FROM t"), ("Dummy", ""))
        changes = self.source(half, rows, 2)
        self.measure("lookup", rows, rows, changes, on_database("DBLookup", lookup(key(), values("qty", "tag"))))
        self.measure("upsert", rows, rows + half, changes,
                     on_database("InsertUpdate", lookup(key(), values("k", "qty", "tag", "op")), commit=1000))
        self.use(server, f"CREATE TABLE t ({COLUMNS}, {VERSIONS});\nCREATE INDEX natural_key ON t (k)")
        maintain = dimension(1000)
        self.measure("dimension, new keys", rows, rows + 1, self.source(0, rows, 1), maintain)
        self.measure("dimension, half new versions", rows, 2 * rows + 1, self.source(half, rows, 2), maintain)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("servers", nargs="*", default=KINDS, help=", ".join(KINDS))
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    benchmark = Benchmark()
    benchmark.setUp()
    benchmark.addCleanup(SERVERS.close)
    print("| Server | Work | Seconds | Rows a second |\n|---|---|---|---|")
    try:
        for server in options.servers:
            benchmark.measure_all(server, options.rows)
    finally:
        benchmark.doCleanups()


if __name__ == "__main__":
    main()
