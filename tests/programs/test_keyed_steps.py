"""Holds the batched paths of the keyed database steps against the plain one, which one-row batches force."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from .database import KINDS, DatabaseTest, Step, grid, on_database, tags
from .scheduler import wait_until

ROWS = 400
FIELDS = "qty Integer, tag String, op String, at Date"
VERSIONS = "tk bigint PRIMARY KEY, version integer, since timestamp NULL, till timestamp NULL"


@dataclass(frozen=True)
class Key:
    """A key column, and how to spell its nth value in ways that a server may take as equal."""
    column: str
    field: str
    spell: Callable[[random.Random, int], object]


KEYS = (
    Key("integer", "Integer", lambda _, n: n),
    Key("char(9)", "String", lambda r, n: r.choices("kKée", [40, 20, 1, 9])[0] + str(n) + r.choice(["", " "])),
    Key("numeric(6,0)", "Number", lambda r, n: n + r.choices([0, 0.25, -0.25], [40, 1, 1])[0]),
    Key("date", "Date", lambda r, n: f"{2000 + n // 12}/{n % 12 + 1}/01 {r.choice(['00', '00', '13'])}:00:00.000"),
)


def key(condition: str = "=") -> str:
    return f"<key>{tags(name='k', field='k', condition=condition)}</key>"


def lookup(*parts: str, **options: object) -> str:
    return f"<lookup>{tags(table='t', **options)}{''.join(parts)}</lookup>"


def values(*columns: str) -> str:
    return "".join(f"<value>{tags(name=column)}</value>" for column in columns)


def commit(chance: random.Random) -> int:
    return chance.choice([0, 30, 1000])


def dimension(commit_size: int, method: str = "tablemax") -> Step:
    roles = {"qty": "Insert", "tag": "Punch through", "op": "Update"}
    fields = "".join(f"<field>{tags(name=name, lookup=name, update=role)}</field>" for name, role in roles.items())
    return on_database(
        "DimensionLookup",
        f"<fields><key>{tags(name='k', lookup='k')}</key><date><name>at</name><from>since</from><to>till</to></date>"
        f"{fields}<return>{tags(name='tk', version='version', creation_method=method)}</return></fields>",
        table="t", update="Y", commit=commit_size, min_year=1971, max_year=2037)


def combination(**options: object) -> Step:
    keys = "".join(f"<key>{tags(name=name, lookup=name)}</key>" for name in ("k", "qty"))
    fields = f"<fields>{keys}<return><name>tk</name></return></fields>"
    return on_database("CombinationLookup", fields, table="t", **options)


def stream(chance: random.Random, kind: Key, faults: float) -> Step:
    """Rows whose keys repeat or are null, and some of which break a check, take another row's tag or come twice."""
    spread = chance.choice([40, 300, 2000])
    rows = [[None if chance.random() < 0.02 else kind.spell(chance, chance.randrange(spread)),
             -1 if chance.random() < faults else chance.choice([None, 1, 2, 2, 2]),
             f"t{chance.randrange(row + 1) if chance.random() < faults else row + 1}",
             chance.choice("iiuuud?"),
             f"2024/01/01 {row // 60}:{row % 60}:00.000"] for row in range(ROWS)]
    for row in chance.sample(range(4, ROWS), chance.choice([0, ROWS // 4])):
        rows[row][:4] = rows[row - chance.randint(1, 4)][:4]
    return grid(f"k {kind.field}, {FIELDS}", rows)


def versions_table(kind: Key, columns: str) -> str:
    return f"CREATE TABLE t (k {kind.column}, qty integer CHECK (qty >= 0), tag varchar(9), {columns})"


def filled_table(chance: random.Random, kind: Key, server: str) -> str:
    def literal(n: int) -> str:
        return {"String": f"'k{n}'", "Date": f"'{2000 + n // 12}-{n % 12 + 1:02}-01'"}.get(kind.field, str(n))

    rows = ", ".join(f"({literal(n)}, 2, 'old{n}')" for n in range(0, 2000, 2))
    serial = ", id serial" if server == "postgresql" and chance.random() < 0.25 else ""
    return (f"CREATE TABLE t (k {kind.column} UNIQUE, qty integer CHECK (qty >= 0), "
            f"tag varchar(9) {chance.choice(['UNIQUE', ''])}{serial});\nINSERT INTO t (k, qty, tag) VALUES {rows}")


class KeyedStepsTest(DatabaseTest):
    def outcome(self, table: str, steps: dict[str, Step], rejects: str, batch_rows: int) -> dict[str, Any]:
        self.sql(f"DROP TABLE IF EXISTS t;\n{table}")
        self.environment["SAMOVAR_BATCH_ROWS"] = str(batch_rows)
        process = self.start("pan", self.write_flow(steps, rejects=rejects), "--capture=rows.json")
        log = process.communicate()[0]
        seen: dict[str, Any] = {"code": process.returncode, "table": sorted(self.sql("SELECT * FROM t"))}
        if process.returncode != 0:
            return seen | {"committed": re.findall(r"\d+ rows were committed", log)[:1]}
        return seen | {"rows": self.rows("it"), "rejected": self.rows("rejected"),
                       "counters": re.findall(r"it\.0 .*O=(\d+).*U=(\d+)", log)[:1]}

    def hold(self, make: Callable[[random.Random], Step], columns: str = "", has_error_hop: bool = True) -> None:
        """Compare the paths for each kind of key on each server. Without more `columns`, the table starts half full."""
        for server in KINDS:
            self.use(server)
            for number, kind in enumerate(KEYS * (1 if server == "sqlite" else 2)):
                seed = f"{self.id()} {server} {number}"
                chance = random.Random(seed)
                table = versions_table(kind, columns) if columns else filled_table(chance, kind, server)
                rejects = "it" if has_error_hop and number % 3 != 2 else ""
                faults = chance.choice([0.005, 0.05] if rejects else [0, 0, 0.005])
                steps = {"in": stream(chance, kind, faults), "it": make(chance)}
                with self.subTest(seed=seed):
                    plain = self.outcome(table, steps, rejects, 1)
                    self.assertIn(plain["code"], [0] if rejects else [0, 1])
                    self.assertTrue(plain.get("counters") or plain.get("committed"), plain)
                    self.assert_same(plain, self.outcome(table, steps, rejects, 4096))
                    if number == 0 and server != "mariadb":
                        plain.pop("rejected", None)  # The driver words the reasons.
                        if server == "sqlite" and VERSIONS in columns:
                            del plain["table"]  # It also stores dates as text.
                        self.assert_same(plain, self.outcome_through_odbc(server, table, steps, rejects))

    def assert_same(self, expected: dict[str, Any], actual: dict[str, Any]) -> None:
        for part, value in expected.items():
            self.assertEqual(actual.get(part), value, part)

    def outcome_through_odbc(self, server: str, table: str, steps: dict[str, Step], rejects: str) -> dict[str, Any]:
        driver = "SQLite3" if server == "sqlite" else f"PostgreSQL Unicode;Server=127.0.0.1;Port={self.server.port}"
        with patch.dict(self.definition, access="ODBC", database=f"Driver={driver};Database={self.database}"):
            return self.outcome(table, steps, rejects, 4096)

    def test_insert_update(self) -> None:
        self.hold(lambda r: on_database("InsertUpdate", lookup(key(), values("k", "qty", "tag")), commit=commit(r)))

    def test_update(self) -> None:
        self.hold(lambda r: on_database(
            "Update", lookup(key(r.choice(["=", "= ~NULL"])), values("qty", "tag")), commit=commit(r),
            skip_lookup=r.choice("YN"), error_ignored=r.choice("YYN"), ignore_flag_field="found"))

    def test_synchronize(self) -> None:
        self.hold(lambda r: on_database(
            "SynchronizeAfterMerge", lookup(key(), values("k", "qty", "tag")), commit=commit(r),
            perform_lookup=r.choice("YN"), operation_order_field="op", order_insert="i", order_update="u",
            order_delete="d"))

    def test_delete(self) -> None:
        self.hold(lambda r: on_database("Delete", lookup(key(r.choice(["=", "= ~NULL"]))), commit=commit(r)))

    def test_lookup(self) -> None:
        self.hold(lambda r: on_database(
            "DBLookup", lookup(key(r.choice(["=", "=", ">="])), values("tag"), orderby="k"), cache=r.choice("YN"),
            cache_size=20))

    def test_join(self) -> None:
        self.hold(lambda r: on_database(
            "DBJoin", "<parameter><field><name>k</name></field><field><name>qty</name></field></parameter>",
            sql=f"SELECT tag, k FROM t WHERE k {r.choice(['=', '>='])} ? AND 6 / (? + 1) > 0 ORDER BY k",
            rowlimit=3, outer_join=r.choice("YN")))

    def test_combination(self) -> None:
        self.hold(lambda r: combination(commit=commit(r), cache_size=r.choice([-1, 0]), crc=r.choice("YN"),
                                        crcfield="hash"), "tk bigint PRIMARY KEY, hash bigint")

    def test_dimension(self) -> None:
        self.hold(lambda r: dimension(commit(r)), f"op char(1), {VERSIONS}", has_error_hop=False)

    def test_dimension_with_generated_keys(self) -> None:
        for server, kind in ("postgresql", "serial"), ("sqlite", "integer"):
            with self.subTest(server=server):
                self.use(server, f"CREATE TABLE t (tk {kind} PRIMARY KEY, version int, since timestamp, "
                                 "till timestamp, k int, qty int, tag text, op text)")
                rows = [[n % 20, n // 20, "t", "o", f"2024/01/{n // 20 + 1} 00:00:00.000"] for n in range(40)]
                self.run_flow({"in": grid(f"k Integer, {FIELDS}", rows), "it": dimension(100, "autoinc")})
                self.assertEqual([row[-1] for row in self.rows("it")], list(range(1, 41)))
                self.assertEqual(self.sql("SELECT tk, version FROM t WHERE k = 3 ORDER BY tk"), ["4|1", "24|2"])

    def upsert(self, rows: list[list[Any]], code: int = 0, size: int = 1000) -> str:
        step = on_database("InsertUpdate", lookup(key(), values("k", "tag")), commit=size)
        return self.run_flow({"in": grid("k Integer, tag String", rows), "it": step}, code=code)

    def test_mixed_inserts_and_updates_take_few_statements(self) -> None:
        self.use("postgresql", "CREATE TABLE t (k int PRIMARY KEY, tag text); "
                               "INSERT INTO t SELECT generate_series(0, 998, 2), 'old'")
        self.upsert([[n, "new"] for n in range(1000)])
        rows, commands = self.sql("SELECT count(*), count(DISTINCT cmin::text) FROM t WHERE tag = 'new'")[0].split("|")
        self.assertEqual(rows, "1000")
        self.assertLess(int(commands), 20)

    def test_repeated_rows_and_small_commits_take_few_transactions(self) -> None:
        self.use("postgresql", "CREATE TABLE t (k int PRIMARY KEY, tag text)")
        self.assertIn("O=500, R=1500, W=1500, U=0", self.upsert([[n // 3, "new"] for n in range(1500)], size=10))
        self.assertLess(int(self.sql("SELECT count(DISTINCT xmin::text) FROM t")[0]), 25)

    def test_a_repeated_row_that_was_stored_differently_makes_a_version_with_the_next_key(self) -> None:
        self.use("postgresql", f"CREATE TABLE t (k int, qty int, tag char(9), op text, {VERSIONS})")
        step = dimension(1000)[1].replace("Punch through", "Insert")
        rows = [[n // 2, 1, "padded", "o", f"2024/01/0{n % 2 + 1} 00:00:00.000"] for n in range(60)]
        self.run_flow({"in": grid(f"k Integer, {FIELDS}", rows), "it": ("DimensionLookup", step)})
        self.assertEqual([row[-1] for row in self.rows("it")], list(range(1, 61)))

    def test_a_query_for_each_row_runs_once_unless_it_is_volatile(self) -> None:
        self.use("postgresql", "CREATE SEQUENCE s; CREATE FUNCTION asked() RETURNS text STABLE LANGUAGE internal"
                               " AS 'current_query'")
        days = grid("n Integer, day Date", [[n % 3, "2024/02/29 00:00:00.000"] for n in range(30)])
        for value, is_joined in ("n", True), ("n + 0 * nextval('s')", False):
            with self.subTest(value):
                sql = (f"SELECT {value}, asked() LIKE '%LATE' || 'RAL%' FROM generate_series(1, 2) n"
                       " WHERE n <= ? AND {d '2024-02-29'} = ? ORDER BY n DESC")
                self.run_flow({"in": days, "it": on_database("TableInput", sql=sql, lookup="in", execute_each_row="Y")})
                self.assertEqual(self.rows("it"), [[n, is_joined] for n in [1, 2, 1] * 10])

    def test_a_loaded_table_finds_the_first_of_many_ranges(self) -> None:
        chance = random.Random(3)
        ranges = [(chance.randrange(2), low, low + chance.randrange(9)) for low in range(0, 3000, 5)]
        ranges += chance.sample(ranges, 100)
        self.use("sqlite", "CREATE TABLE t (n int, k int, low int, high int);\nINSERT INTO t VALUES "
                 + ", ".join(str((n, *row)) for n, row in enumerate(ranges)))
        within = [f"<key>{tags(name='at', field=column, condition=sign)}</key>"
                  for column, sign in [("low", "<="), ("high", ">")]]
        rows = grid("k Integer, at Integer", [[chance.randrange(3), chance.randrange(-9, 3020)] for _ in range(ROWS)])
        for keys in within, [key(), *within]:
            found = []
            for load_all in "NY":
                step = on_database("DBLookup", lookup(*keys, values("n"), orderby="n"), cache="Y",
                                   cache_load_all=load_all)
                self.run_flow({"in": rows, "it": step})
                found.append(self.rows("it"))
            self.assertEqual(*found)

    def test_lookups_use_the_whole_index_of_a_table_that_grows(self) -> None:
        self.use("postgresql", "CREATE TABLE t (tk int, qty int, k int); CREATE INDEX i ON t (qty, k); ANALYZE t")
        self.environment["SAMOVAR_BATCH_ROWS"] = "200"
        rows = grid("k Integer, qty Integer", [[max(n, 2000), 1] for n in range(10_000)])
        self.run_flow({"in": rows, "it": combination(commit=1000, cache_size=-1)})
        counts = ("SELECT seq_tup_read + idx_tup_read FROM pg_stat_user_tables JOIN pg_stat_user_indexes USING (relid)"
                  " WHERE n_tup_ins = 8000")
        wait_until(lambda: bool(self.sql(counts)))
        self.assertLess(int(self.sql(counts)[0]), 3_000_000)

    def test_a_unique_value_is_free_only_after_the_row_that_frees_it(self) -> None:
        for server in KINDS:
            for taker in (1, 99):  # an update, an insert
                with self.subTest(server=server, taker=taker):
                    self.use(server, "CREATE TABLE t (k int PRIMARY KEY, tag varchar(9) UNIQUE);\n"
                                     "INSERT INTO t VALUES (0, 'wanted'), (1, 'other')")
                    self.upsert([[taker, "wanted"], [0, "freed"], *([n, f"t{n}"] for n in range(2, 30))], code=1)
                    self.assertEqual(self.sql("SELECT tag FROM t ORDER BY k"), ["wanted", "other"])

    def test_a_row_sees_what_a_trigger_did(self) -> None:
        self.use("postgresql", """CREATE TABLE t (k int PRIMARY KEY, tag text);
            CREATE FUNCTION twin() RETURNS trigger LANGUAGE plpgsql AS
                $$ BEGIN INSERT INTO t VALUES (NEW.k + 1, 'twin'); RETURN NULL; END $$;
            CREATE TRIGGER twin AFTER INSERT ON t FOR EACH ROW WHEN (NEW.k % 2 = 0) EXECUTE FUNCTION twin()""")
        self.assertIn("O=50, R=100, W=100, U=50", self.upsert([[n, "new"] for n in range(100)]))

    def test_delete_without_keys_is_refused(self) -> None:
        self.use("sqlite", "CREATE TABLE t (k int);\nINSERT INTO t VALUES (1)")
        log = self.run_flow({"in": grid("k Integer", [[1]]), "it": on_database("Delete", lookup())}, code=1)
        self.assertIn("there is no key to find rows by", log)
        self.assertEqual(self.sql("SELECT k FROM t"), ["1"])
