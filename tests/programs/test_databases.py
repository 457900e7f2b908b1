"""Connections, reading and writing, on real servers."""

import os
import random
import re
import signal
import socket
import subprocess
from decimal import Decimal
from typing import Any

from runner.databases import Mariadb, Postgresql

from .database import KINDS, DatabaseTest, Step, grid, on_database, tags
from .harness import PATIENCE
from .scheduler import wait_until
from .test_kitchen import job

ONE = tags(name="n", type="Integer", nullif=1)
ENDLESS = "RowGenerator", f"<limit>2000000000</limit><fields><field>{ONE}</field></fields>"
TEXT = "tab\t 'quote' \"both\" \\N back\\\\slash ? ; -- 北京 😀\nline"


def numbers(last: int) -> str:
    """A query for n from 1 to `last`, which is at most 100,000, in every dialect."""
    digits = "(" + " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10)) + ")"
    tables = ", ".join(f"{digits} t{place}" for place in range(5))
    value = " + ".join(f"t{place}.d * {10 ** place}" for place in range(5))
    return f"SELECT n FROM (SELECT 1 + {value} AS n FROM {tables}) every WHERE n <= {last} ORDER BY n"


def read(sql: str, **options: Any) -> Step:
    return on_database("TableInput", sql=sql, **options)


def load(table: str, **options: Any) -> Step:
    return on_database("TableOutput", table=table, commit=options.pop("commit", 1000), use_batch="Y", **options)


class RoundTrips(DatabaseTest):
    def copy(self, columns: str, rows: list[str]) -> None:
        """Enough rows for the bulk path go from one table to its twin, and are the same there."""
        self.sql(f"CREATE TABLE a ({columns});\nCREATE TABLE b ({columns});\n"
                 f"INSERT INTO a VALUES {', '.join(rows * 20)}")
        self.run_flow({"read": read("SELECT * FROM a"), "load": load("b")})
        self.assertEqual(self.sql("SELECT * FROM b"), self.sql("SELECT * FROM a"))

    def literal(self) -> str:
        return "'" + TEXT.replace("'", "''") + "'"

    def copy_on_postgresql(self, *more: str) -> None:
        self.copy("i bigint, g numeric(38,10), f float8, t text, r bytea, d date, s timestamp", [
            f"(-9223372036854775808, -1234567890123456789012345678.0123456789, 0.1, {self.literal()}, '\\x00ff5c',"
            " '2024-02-29', '1969-12-31 23:59:59.999999')",
            "(1, 0.0000000001, -1.7976931348623157e308, repeat('é', 9000), '\\x', '9999-12-31', '2024-07-01')",
            "(NULL, NULL, NULL, NULL, NULL, NULL, NULL)", *more])

    def test_postgresql(self) -> None:
        self.environment["TZ"] = "America/St_Johns"
        self.use("postgresql")
        self.copy_on_postgresql("(0, 0, 'NaN', 'x', '', '0044-03-15 BC', 'infinity')",
                                "(0, 0, '-Infinity', 'x', '', '-infinity', '1500-02-28 01:02:03')")

    def test_postgresql_through_odbc(self) -> None:
        self.use("postgresql")
        self.definition |= {"access": "ODBC", "database": "Driver=PostgreSQL Unicode;Server=127.0.0.1;LFConversion=0;"
                            f"Port={self.server.port};Database={self.database}"}
        self.copy_on_postgresql()
        self.sql("CREATE TABLE t (id serial, n int CHECK (n <> 2))")
        self.run_flow({"rows": grid("n Integer", [[1], [2], [3]]),
                       "load": load("t", return_keys="Y", return_field="id")}, rejects="load")
        self.assertEqual((self.rows("load"), self.sql("TABLE t")), ([[1, 1], [3, 3]], ["1|1", "3|3"]))

    def test_mariadb(self) -> None:
        self.use("mariadb")
        self.copy("i bigint unsigned, g decimal(65,30), f double, t text, s datetime(6)", [
            f"(18446744073709551615, -{'9' * 35}.{'1' * 30}, 1.5e-300, {self.literal()}, '1969-12-31 23:59:59.999999')",
            "(NULL, NULL, NULL, NULL, NULL)"])

    def test_sqlite_natively_and_through_odbc(self) -> None:
        for through_odbc in (False, True):
            with self.subTest(through_odbc=through_odbc):
                self.use("sqlite")
                if through_odbc:
                    self.definition |= {"access": "ODBC", "database": f"Driver=SQLite3;Database={self.database}"}
                self.copy("i bigint, f double, t text, r blob",
                          [f"(9223372036854775807, 0.1, {self.literal()}, x'00ff')", "(NULL, NULL, NULL, NULL)"])

    def test_sqlite_types_an_expression_by_all_its_first_values(self) -> None:
        self.use("sqlite")
        self.run_flow({"read": read("VALUES (1, NULL), (2.5, 'a')")})
        self.assertEqual(self.rows("read"), [[1.0, None], [2.5, "a"]])

    def test_postgresql_copies_out_the_types_that_it_sends_as_text_otherwise(self) -> None:
        self.use("postgresql", "CREATE TYPE mood AS ENUM ('ok')")
        sql = ("SELECT n, 1.1::real, '10.0.0.1'::inet, '13:14:15'::time, 2.5::money, B'1', 'ok'::mood, ARRAY[n, NULL],"
               " '{\"a\":1}'::jsonb, md5('')::uuid, NULL::interval FROM generate_series(1, 3) n ORDER BY n DESC")
        self.run_flow({"copied": read(sql)})
        copied = self.rows("copied")
        self.run_flow({"sent": read("WITH unused AS (SELECT) " + sql)})
        self.assertEqual(copied, self.rows("sent"))
        self.assertEqual(copied[0][:3], [3, 1.1, "10.0.0.1"])

    def test_text_output_pads_to_a_column_of_postgresql_but_not_of_mysql(self) -> None:
        for kind, text in ("postgresql", "ab  \n"), ("mariadb", "ab\n"):
            with self.subTest(kind):
                self.use(kind, "CREATE TABLE t (s varchar(4)); INSERT INTO t VALUES ('ab')")
                file = tags(format="UNIX", header="N") + f"<file>{tags(name='out.txt')}</file>"
                self.run_flow({"read": read("SELECT s FROM t"), "write": ("TextFileOutput", file)})
                self.assertEqual(self.read("out.txt"), text)

    def test_jdbc_escapes(self) -> None:
        sql = ("SELECT {fn UCASE({fn ifnull(NULL, '{d x}')})}, { fn year ({d '2024-02-29'}) } + 0,"
               " {ts '2024-02-29 01:02:03'} FROM {oj t LEFT JOIN t u ON t.n = u.n}"
               " WHERE 'a_' LIKE 'a!_' {escape '!'} AND {fn curdate()} > '2000-01-01'")
        for kind in "postgresql", "mariadb":
            with self.subTest(kind):
                self.use(kind, "CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
                self.run_flow({"read": read(sql)})
                text, year, moment = self.rows("read")[0]
                self.assertEqual((text, int(year), moment[:19]), ("{D X}", 2024, "2024-02-29T01:02:03"))

    def test_copy_casts_as_insert_does(self) -> None:
        """A rule keeps the second table off the bulk path."""
        chance = random.Random(5)
        self.environment["TZ"] = "Europe/Paris"
        numeric = ["bigint", "numeric", "numeric(30,3)", "float8"]
        targets = {"i": [*numeric, "real", "text"], "f": [*numeric, "real"], "g": numeric,
                   "s": ["date", "timestamp", "timestamp(2)", "timestamptz"]}
        pairs = [(field, kind) for field, kinds in targets.items() for kind in kinds]
        columns = ", ".join(f"c{index} {kind}" for index, (_, kind) in enumerate(pairs))

        def decimal() -> str:
            digits = chance.randint(-10 ** 17, 10 ** 17) // 10 ** chance.randint(0, 17)
            return f"{Decimal(digits).scaleb(-chance.randint(0, 9)):f}"

        rows = [f"({chance.randint(-10 ** 15, 10 ** 15)}, {decimal()}, {decimal()}, "
                f"to_timestamp({chance.uniform(-2e9, 4e9)}))" for _ in range(3000)]
        self.use("postgresql", "CREATE TABLE a (i bigint, f float8, g numeric, s timestamptz);"
                 f"INSERT INTO a VALUES {', '.join(rows)}; CREATE TABLE b ({columns}); CREATE TABLE c ({columns});"
                 "CREATE RULE r AS ON DELETE TO c DO NOTHING")
        fields = "".join(f"<field>{tags(column_name=f'c{index}', stream_name=field)}</field>"
                         for index, (field, _) in enumerate(pairs))
        loads = {table: load(table, specify_fields="Y", more=f"<fields>{fields}</fields>") for table in "bc"}
        self.run_flow({"read": read("TABLE a"), **loads})
        self.assertEqual(self.sql("TABLE b"), self.sql("TABLE c"))
        commands = self.sql("SELECT count(DISTINCT (xmin::text, cmin::text)) FROM b")
        self.assertLess(int(commands[0]), 100)


class Writing(DatabaseTest):
    def test_exactly_the_bad_rows_are_rejected(self) -> None:
        chance = random.Random(7)
        keys = [None if chance.random() < 0.02 else chance.randrange(4000) for _ in range(1500)]
        good = [key for key in dict.fromkeys(keys) if key is not None]
        for kind in KINDS:
            with self.subTest(kind):
                self.use(kind, "CREATE TABLE t (n int NOT NULL UNIQUE)")
                self.run_flow({"rows": grid("n Integer", [[key] for key in keys]), "load": load("t", commit=100)},
                              rejects="load")
                self.assertEqual([row[0] for row in self.rows("load")], good)
                self.assertEqual(len(self.rows("rejected")), len(keys) - len(good))
                self.assertEqual(self.sql("SELECT n FROM t ORDER BY n"), [str(key) for key in sorted(good)])

    def test_a_rare_bad_row_leaves_the_others_to_copy(self) -> None:
        self.use("postgresql", "CREATE TABLE t (n int CHECK (n % 700 <> 0))")
        self.run_flow({"read": read(numbers(5000)), "load": load("t")}, rejects="load")
        self.assertEqual([row[0] for row in self.rows("rejected")], list(range(700, 5000, 700)))
        rows, commands = self.sql("SELECT count(*), count(DISTINCT (xmin::text, cmin::text)) FROM t")[0].split("|")
        self.assertEqual(rows, "4993")
        self.assertLess(int(commands), 400)

    def test_a_failure_keeps_whole_commits_and_counts_them(self) -> None:
        for kind in KINDS:
            with self.subTest(kind):
                self.use(kind, "CREATE TABLE t (n int CHECK (n <> 12345))")
                rows = grid("n Integer", [[n] for n in range(1, 20_000)])
                log = self.run_flow({"rows": rows, "load": load("t", commit=500)}, code=1)
                self.assertIn("12000 rows were committed", log)
                self.assertEqual(self.sql("SELECT count(*), max(n) FROM t"), ["12000|12000"])

    def test_one_table_is_read_and_changed_beyond_a_row_set(self) -> None:
        for kind, engine, shared in [*((kind, "", shared) for kind in KINDS for shared in "NY"),
                                     ("mariadb", "ENGINE=MyISAM", "N")]:
            with self.subTest(kind, engine=engine, shared=shared):
                self.use(kind, f"CREATE TABLE t (n int, pad text) {engine};\n"
                         f"INSERT INTO t SELECT n, '{'x' * 400}' FROM ({numbers(40_000)}) s")
                self.run_flow({"read": read("SELECT n, pad FROM t"), "load": load("t", truncate="Y")},
                              tags(size_rowset=100, unique_connections=shared))
                self.assertEqual(self.sql("SELECT count(*), sum(n) FROM t"), ["40000|800020000"])

    def test_several_steps_write_one_sqlite_file(self) -> None:
        self.use("sqlite", "CREATE TABLE a (n int);\nCREATE TABLE b (n int)")
        steps = {"read": read(numbers(5000)), "a": load("a", commit=700), "b": load("b", commit=1100)}
        self.run_flow(steps, tags(size_rowset=100))
        self.assertEqual(self.sql("SELECT count(*) FROM a;\nSELECT count(*) FROM b"), ["5000", "5000"])
        self.attributes["EXTRA_OPTION_SQLITE.busy_timeout"] = "50"
        log = self.run_flow(steps | {"a": load("a", commit=0)}, tags(size_rowset=100), code=1)
        self.assertIn("need commit sizes, or unique_connections", log)

    def test_a_name_from_a_row_stays_a_name(self) -> None:
        self.use("postgresql", 'CREATE TABLE "a b" (n int); CREATE TABLE kept (n int)')
        names = [["a b", 1], ['"a b"', 2], ['"kept" (n) VALUES (7) --', 3], ["kept;x", 4]]
        self.run_flow({"rows": grid("t String, n Integer", names),
                       "load": load("", tablename_in_field="Y", tablename_field="t")}, rejects="load")
        self.assertEqual([row[1] for row in self.rows("rejected")], [3, 4])
        self.assertEqual(self.sql('TABLE "a b"; TABLE kept'), ["1", "2"])

    def test_quoted_strings_survive_a_script(self) -> None:
        for kind in KINDS:
            with self.subTest(kind):
                self.use(kind, "CREATE TABLE t (a text, b text)")
                script = on_database("ExecSQL", f"<arguments>{'<argument><name>s</name></argument>' * 2}</arguments>",
                                     sql="INSERT INTO t VALUES (?, ?);", execute_each_row="Y", quoteString="Y")
                self.run_flow({"rows": grid("s String", [[TEXT], ["; /* \\"]]), "run": script})
                self.run_flow({"read": read("SELECT * FROM t")})
                self.assertEqual(self.rows("read"), [[TEXT] * 2, ["; /* \\"] * 2])

    def test_mysql_bulk_loader(self) -> None:
        mappings = "".join(f"<mapping>{tags(stream_name=name)}</mapping>" for name in "ns")
        for options, code, expected in [("", 1, ["1|old"]), (tags(ignore="Y"), 0, ["1|old", "2|b"]),
                                        (tags(replace="Y"), 0, ["1|a", "2|b"])]:
            with self.subTest(options):
                self.use("mariadb", "CREATE TABLE t (n int PRIMARY KEY, s text); INSERT INTO t VALUES (1, 'old')")
                self.run_flow({"rows": grid("n Integer, s String", [[2, "b"], [1, "a"]]),
                               "load": on_database("MySQLBulkLoader", mappings + options, table="t")}, code=code)
                self.assertEqual(self.sql("SELECT * FROM t"), expected)


class Outages(DatabaseTest):
    SLOW = {"postgresql": "SELECT pg_sleep(600)", "mariadb": "SELECT 1 FROM seq_1_to_999999999999 WHERE RAND() < 0",
            "sqlite": "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n FROM s) SELECT max(n) FROM s"}
    BUSY = {"postgresql": "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
            "mariadb": "SELECT count(*) FROM information_schema.processlist WHERE info LIKE 'SELECT 1 FROM seq%'"}

    def test_a_killed_server_is_a_truthful_failure(self) -> None:
        server = Postgresql()
        self.use("postgresql", "CREATE TABLE t (n bigint)", server)
        process = self.start("pan", self.write_flow({"rows": ENDLESS, "load": load("t")}))
        wait_until(lambda: self.sql("SELECT EXISTS (TABLE t)") == ["t"])
        server.crash_and_restart()
        said = re.search(r"(\d+) rows were committed(?:.* the next (\d+) were)?", self.finish(process, 1))
        assert said
        self.assertIn(int(self.sql("SELECT count(*) FROM t")[0]), (int(said[1]), int(said[1]) + int(said[2] or 0)))

    def test_a_killed_mariadb_is_a_failure(self) -> None:
        server = Mariadb()
        self.use("mariadb", "CREATE TABLE t (n bigint)", server)
        process = self.start("pan", self.write_flow({"rows": ENDLESS, "load": load("t")}, rejects="load"))
        wait_until(lambda: self.sql("SELECT n FROM t LIMIT 1") == ["1"])
        server.process.kill()
        self.assertRegex(self.finish(process, 1), r"the connection .db. failed.* \d+000 rows were committed")

    def test_a_stop_cancels_the_statement(self) -> None:
        for kind, busy in self.BUSY.items():
            with self.subTest(kind):
                self.use(kind)
                process = self.start("pan", self.write_flow({"read": read(self.SLOW[kind])}))
                wait_until(lambda: self.sql(busy) == ["1"])
                process.send_signal(signal.SIGTERM)
                self.assertIn("stopped", process.communicate()[0])
                wait_until(lambda: self.sql(busy) == ["0"])

    def test_a_stop_does_not_wait_for_a_server_that_never_greets(self) -> None:
        self.environment["SAMOVAR_VAR_SAMOVAR_DB_CONNECT_TIMEOUT"] = "600"
        self.use("sqlite")
        for kind in "POSTGRESQL", "MYSQL":
            for step in read("SELECT 1"), on_database("ExecSQL", sql="SELECT 1"):
                with self.subTest(kind, step=step[0]), socket.create_server(("127.0.0.1", 0)) as silent:
                    self.definition |= {"type": kind, "port": str(silent.getsockname()[1])}
                    process = self.start("pan", self.write_flow({"it": step}))
                    silent.settimeout(PATIENCE)
                    with silent.accept()[0]:
                        process.send_signal(signal.SIGTERM)
                        self.assertIn("stopped", process.communicate()[0])

    def test_a_stuck_run_names_its_statement_but_no_password(self) -> None:
        self.use("sqlite")
        for comment, shown in ("", self.SLOW["sqlite"]), (" -- password 'hunter2'", "with ..."):
            flow = self.write_flow({"read": read(self.SLOW["sqlite"] + comment)})
            self.assertIn(f"is running on db: {shown}\n", self.pan(flow, "--timeout=1", code=124))

    def test_the_statement_time_out(self) -> None:
        self.environment["SAMOVAR_VAR_SAMOVAR_DB_STATEMENT_TIMEOUT"] = "1"
        for kind in KINDS:
            with self.subTest(kind):
                self.use(kind)
                self.assertRegex(self.run_flow({"read": read(self.SLOW[kind])}, code=1), "statement.time|interrupted")


class Connections(DatabaseTest):
    def write_job(self, hops: str, **entries: Any) -> None:
        self.write("main.kjb", job(hops, **entries).replace("<entries>", self.connection() + "<entries>"))

    def test_a_loop_of_failing_transformations_reuses_clean_sessions_and_leaves_none(self) -> None:
        self.use("postgresql", "CREATE TABLE turn (pid int, zone text); CREATE TABLE t (n int CHECK (n < 2))")
        note = on_database("ExecSQL", sql="CREATE TEMP TABLE mine (n int); INSERT INTO turn VALUES (pg_backend_pid(),"
                           " current_setting('work_mem')); SET work_mem = '77MB'")
        self.write_flow({"note": note, "read": read("VALUES (1), (2)"), "load": load("t")})
        self.write_job("START-fail fail!count count!fail count>look", fail=("TRANS", tags(filename="main.ktr")),
                       count=on_database("EVAL_TABLE_CONTENT", tablename="turn", limit=1000),
                       look=on_database("SQL", sql="INSERT INTO t SELECT -count(*) FROM pg_stat_activity"
                                        " WHERE datname = current_database()"))
        self.finish(self.start("kitchen", "-file=main.kjb", "-level=Nothing"))
        self.assertEqual(self.sql("SELECT count(*), count(DISTINCT pid) < 8, max(zone) FROM turn"), ["1000|t|4MB"])
        self.assertEqual(self.sql("SELECT n > -6 FROM t"), ["t"])
        wait_until(lambda: not self.sql("SELECT pid FROM pg_stat_activity WHERE application_name = 'Samovar'"))

    def test_no_log_shows_a_password(self) -> None:
        secret = "pa ss'w;o}r\\d=%41"
        self.use("mariadb", "CREATE USER odd@localhost IDENTIFIED BY 'pa ss''w;o}r\\\\d=%41'")
        self.definition |= {"username": "odd", "password": secret, "database": ""}
        self.run_flow({"read": read("SELECT 1")})
        for kind, change in [("mariadb", {"username": "etl"}), ("postgresql", {"username": "nobody"}),
                             ("sqlite", {"type": "MSSQL"}), ("sqlite", {"type": "GENERIC"})]:
            with self.subTest(kind, **change):
                self.use(kind)
                self.definition |= {"password": secret, **change}
                self.attributes["CUSTOM_URL"] = f"jdbc:h2:mem:x;password={secret}"
                flow = self.write_flow({"run": on_database("ExecSQL", sql="SELECT 1")})
                log = self.pan(flow, "-level=Rowlevel", code=3)
                self.assertIn("connection", log)
                self.assertNotIn("ss'w", log)

    def test_a_refused_login_fails_a_lookup_at_its_start_and_a_writer_when_it_runs(self) -> None:
        self.use("mariadb")
        self.definition["password"] = "wrong"
        keyed = f"<lookup><table>t</table><key>{tags(name='n', field='n')}</key></lookup>"
        for step, code in [(load("t"), 1), (on_database("Delete", keyed), 1), (on_database("DBLookup", keyed), 3),
                           (on_database("TableExists", tablenamefield="n", resultfieldname="r"), 1)]:
            for rows in grid("n Integer", [[1]]), grid("n Integer", []), grid("other Integer", []):
                with self.subTest(step[0], rows=rows):
                    self.assertIn("Access denied", self.run_flow({"rows": rows, "it": step}, code=code))

    def test_an_unsupported_type_is_refused_by_name(self) -> None:
        self.use("sqlite")
        self.definition["type"] = "HIVE2"
        self.assertIn("HIVE2", self.run_flow({"read": read("SELECT 1")}, code=3))

    def test_tls_is_not_dropped(self) -> None:
        for kind, option in [("postgresql", "POSTGRESQL.sslmode"), ("mariadb", "MARIADB.sslMode")]:
            with self.subTest(kind):
                self.use(kind)
                self.attributes[f"EXTRA_OPTION_{option}"] = "verify-ca"
                self.assertRegex(self.run_flow({"read": read("SELECT 1")}, code=1), "SSL|TLS")

    def test_tls_checks_what_the_mode_asks_for(self) -> None:
        self.folder.chmod(0o755)
        request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=other.invalid -keyout key -out cert"
        subprocess.run(request.split(), cwd=self.folder, check=True, capture_output=True)
        (self.folder / "key").chmod(0o644)
        self.use("mariadb", "", Mariadb(f"--ssl-key={self.folder}/key", f"--ssl-cert={self.folder}/cert"))
        for mode, authority, code in [("trust", "", 0), ("verify-ca", "", 1), ("verify-ca", "cert", 0),
                                      ("verify-full", "cert", 1)]:
            with self.subTest(mode, authority=authority):
                self.attributes |= {"EXTRA_OPTION_MARIADB.sslMode": mode,
                                    "EXTRA_OPTION_MARIADB.serverSslCert": authority}
                cipher = read("SHOW STATUS WHERE variable_name = 'Ssl_cipher' AND value > ''")
                self.run_flow({"read": cipher}, code=code)
                self.assertEqual(len(self.rows("read")), 1 - code)
        self.definition["type"] = "MYSQL"
        for use_ssl, ciphers in ("", 1), ("false", 0):
            self.attributes["EXTRA_OPTION_MYSQL.useSSL"] = use_ssl
            self.run_flow({"read": cipher})
            self.assertEqual(len(self.rows("read")), ciphers)

    def test_the_odbc_dialects_quote_by_their_own_words(self) -> None:
        for kind, quoted in [("MSSQL", '"top", "level", rowid, sel'), ("ORACLE", 'top, "level", "rowid", sel'),
                             ("DB2", 'top, "level", rowid, sel'), ("TERADATA", '"top", level, "rowid", "sel"')]:
            with self.subTest(kind):
                self.use("sqlite", "CREATE TABLE t (top int, level int, rowid int, sel int)")
                self.definition |= {"type": kind, "access": "ODBC",
                                    "database": f"Driver=SQLite3;Database={self.database}"}
                self.run_flow({"rows": grid("top Integer, level Integer, rowid Integer, sel Integer", [[1, 2, 3, 4]]),
                               "load": load("t"),
                               "file": on_database("SQLFileOutput", f"<file>{tags(name='t.sql')}</file>", table="t")})
                self.assertEqual(self.sql("SELECT * FROM t"), ["1|2|3|4"])
                self.assertEqual(self.read("t.sql"), f"INSERT INTO t({quoted}) VALUES (1,2,3,4);")

    def test_a_sub_transformation_joins_the_one_transaction(self) -> None:
        one = tags(unique_connections="Y")
        for last, code, expected in [("SELECT 1", 0, ["1"]), ("SELECT 1 / 0", 1, [])]:
            with self.subTest(last):
                self.use("postgresql", "CREATE TABLE t (n int)")
                self.write_flow({"in": ("MappingInput", ""), "load": load("t"), "out": ("MappingOutput", "")}, one,
                                name="part.ktr")
                self.run_flow({"rows": grid("n Integer", [[1]]),
                               "part": ("SimpleMapping", tags(specification_method="filename", filename="part.ktr")),
                               "wait": ("BlockingStep", ""),
                               "last": on_database("ExecSQL", sql=last, execute_each_row="Y")}, one, code=code)
                self.assertEqual(self.sql("TABLE t"), expected)

    def test_a_repository_holds_connections(self) -> None:
        self.use("sqlite", "CREATE TABLE t (n int)")
        self.write("repo/db.kdb", self.connection())
        self.write("home/.kettle/repositories.xml", "<repositories><repository>" + tags(
            id="KettleFileRepository", name="r", base_directory=self.folder / "repo") + "</repository></repositories>")
        self.definition["database"] = os.devnull
        self.write_flow({"rows": grid("n Integer", [[1]]), "load": load("t")}, name="repo/main.ktr")
        self.pan("-rep=r", "-trans=main")
        self.assertEqual(self.sql("SELECT n FROM t"), ["1"])

    def test_the_log_tables_of_kettle_3(self) -> None:
        columns = ("STATUS, LINES_READ, LINES_WRITTEN, LINES_UPDATED, LINES_INPUT, LINES_OUTPUT, ERRORS, STARTDATE,"
                   " ENDDATE, LOGDATE, DEPDATE, REPLAYDATE")
        self.use("sqlite", f"CREATE TABLE runs (ID_BATCH, TRANSNAME, {columns});\n"
                           f"CREATE TABLE jobs (JOBNAME, {columns})")
        self.write_flow({"read": read("VALUES (1), (2)")},
                        f"<log>{tags(input='read', connection='db', table='runs', use_batchid='Y')}</log>")
        self.write_job("START-run", run=("TRANS", tags(filename="main.ktr")))
        old_form = tags(logconnection="db", logtable="jobs", use_batchid="N", use_logfield="N")
        self.write("main.kjb", self.read("main.kjb").replace("<entries>", old_form + "<entries>"))
        self.finish(self.start("kitchen", "-file=main.kjb"))
        self.assertEqual(self.sql("SELECT ID_BATCH, STATUS, LINES_INPUT FROM runs;\nSELECT STATUS FROM jobs"),
                         ["0|end|2", "start", "end"])

    def test_a_log_table_gives_batch_ids_and_date_ranges(self) -> None:
        facts = "".join(f"<field>{tags(name=name.replace(' ', '_'), type=name)}</field>"
                        for name in ("batch ID", "start date range", "end date range"))
        counters = "".join(f"LINES_{name} int, " for name in "READ WRITTEN UPDATED INPUT OUTPUT REJECTED".split())
        dates = "".join(f"{name}DATE {{time}}, " for name in "START END LOG DEP REPLAY".split())
        info = (f"<log><trans-log-table>{tags(connection='db', table='runs')}</trans-log-table>"
                f"<channel-log-table>{tags(connection='db', table='channels')}</channel-log-table>"
                f"<perf-log-table>{tags(connection='db', table='samples')}</perf-log-table></log>")
        objects = ", ".join(f"{name} text" for name in "CHANNEL_ID LOGGING_OBJECT_TYPE OBJECT_NAME OBJECT_COPY FILENAME"
                            " REPOSITORY_DIRECTORY OBJECT_ID OBJECT_REVISION PARENT_CHANNEL_ID ROOT_CHANNEL_ID".split())
        for kind in KINDS:
            with self.subTest(kind):
                typed_dates = dates.format(time="datetime(3)" if kind == "mariadb" else "timestamp")
                self.use(kind, "CREATE TABLE runs (ID_BATCH int, CHANNEL_ID text, TRANSNAME text, STATUS text,"
                         f" {counters}{typed_dates}ERRORS int, LOG_FIELD text)")
                self.sql(f"CREATE TABLE channels (ID_BATCH int, LOG_DATE timestamp, {objects})")
                runs = []
                for _ in range(2):
                    log = self.run_flow({"facts": ("SystemInfo", f"<fields>{facts}</fields>")}, info)
                    runs += self.rows("facts")
                self.assertRegex(log, "perf log table .samples. is not written")
                channels = self.sql("SELECT c.ID_BATCH, LOGGING_OBJECT_TYPE, OBJECT_NAME FROM channels c JOIN runs r"
                                    " ON r.CHANNEL_ID = coalesce(PARENT_CHANNEL_ID, c.CHANNEL_ID) ORDER BY 1, 2")
                self.assertEqual(channels, ["0|STEP|facts", "0|TRANS|main", "1|STEP|facts", "1|TRANS|main"])
                self.assertEqual([runs[0][0], runs[1][0], runs[1][1]], [0, 1, runs[0][2]])
                self.assertEqual(self.sql("SELECT STATUS FROM runs"), ["end", "end"])
