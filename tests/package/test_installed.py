"""Installs the build outside the checkout, moves the tree, and uses it as someone without the sources would."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from programs.harness import BIN, ROOT

BUILD = BIN.parent
PYARROW = os.environ.get("SAMOVAR_PYARROW", "")


class Outside(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    @classmethod
    def call(cls, *command: str | Path, code: int = 0, **environment: str) -> str:
        done = subprocess.run(command, cwd=cls.folder, env={**os.environ, **environment}, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode != code:
            raise AssertionError(f"{command} ended with {done.returncode}:\n{done.stdout}")
        return done.stdout

    def assert_orders_were_cleaned(self, output: str) -> None:
        lines = sorted(len(file.read_text().splitlines()) for file in (self.folder / output).iterdir())
        self.assertEqual(lines, [1 + 3, 1 + 6])  # the rejects and the clean orders, each with a header


class InstalledTree(Outside):
    prefix: Path
    examples: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.call("cmake", "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")
        cls.examples = cls.prefix / "share/doc/samovar/examples"

    def build(self, example: str) -> Path:
        self.call("cmake", "-G", "Ninja", "-S", self.examples / example, "-B", example,
                  f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror")
        self.call("cmake", "--build", example)
        return self.folder / example

    def test_the_hosts(self) -> None:
        built = self.build("host")
        self.assertEqual(self.call(built / "push_rows"), "Ada\n")
        self.call(built / "run_file", self.examples / "orders/clean_orders.ktr")
        self.assert_orders_were_cleaned("cleaned")
        self.assertIn("cannot open absent.ktr", self.call(built / "run_file", "absent.ktr", code=1))

    def test_the_step(self) -> None:
        self.assertIn("[  PASSED  ] 1 test", self.call(self.build("step") / "mask_test"))

    def test_the_entry_and_where_plugins_are_found(self) -> None:
        built = self.build("entry")
        kitchen = [f"{self.prefix}/bin/kitchen.sh", f"-file={self.examples}/entry/check_space.kjb"]
        self.assertIn("MB are free", self.call(*kitchen, "--plugin-dir", built))
        self.call(*kitchen, f"-param:MEGABYTES={2 ** 50}", code=1, SAMOVAR_PLUGIN_PATH=str(built))

        shutil.copy(built / "free_space.so", self.folder)
        self.assertIn("'FREE_SPACE' is not supported", self.call(*kitchen, code=1, SAMOVAR_PLUGIN_PATH=":"))
        plugin = built / "free_space.so"
        plugin.write_bytes(re.sub(rb"\d entry FREE_SPACE", b"0 entry FREE_SPACE", plugin.read_bytes()))
        self.assertIn("built for plugin ABI 0", self.call(*kitchen, "--plugin-dir", built, code=1))

    def test_pkg_config_serves_a_c_program(self) -> None:
        (self.folder / "tiny.c").write_text(
            "#include <samovar/samovar.h>\nint main(void) {\n  samovar_engine* engine = samovar_engine_new(0, 0);\n"
            "  int made = engine != 0;\n  samovar_engine_free(engine);\n  return made ? 7 : 1;\n}\n")
        flags = self.call("pkg-config", "--cflags", "--libs", "samovar", PKG_CONFIG_PATH=f"{self.prefix}/lib/pkgconfig")
        self.call("cc", "-std=c99", "-Wall", "-Werror", "tiny.c", "-o", "tiny", *flags.split())
        self.call("./tiny", code=7, LD_LIBRARY_PATH=f"{self.prefix}/lib")

    def test_the_library_has_a_soname_and_hides_its_insides(self) -> None:
        library = self.prefix / "lib/libsamovar.so"
        self.assertIn("[libsamovar.so.0]", self.call("readelf", "--dynamic", library))
        names = self.call("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", library).splitlines()
        self.assertIn("samovar::Trans::start()", names)
        self.assertEqual([name for name in names if "samovar" not in name or "samovar::RowSet::" in name], [])

    def test_manual_pages_and_completion(self) -> None:
        self.assertIn("checkpoint", (self.prefix / "share/man/man1/kitchen.sh.1").read_text())
        script = f'. {self.prefix}/share/bash-completion/completions/pan; _samovar_complete "$@"; echo $COMPREPLY'
        self.assertEqual(self.call("bash", "-c", script, "-", self.prefix / "bin/pan", "--cap", "pan"), "--capture\n")

    @unittest.skipUnless(os.path.exists(PYARROW), "SAMOVAR_PYARROW names no Python with pyarrow")
    def test_python(self) -> None:
        library = self.prefix / "lib/libsamovar.so.0"
        self.assertEqual(self.call(PYARROW, self.examples / "python/samovar.py", library),
                         "{'customer': ['Ada', None, 'Grace'], 'amount': [250.0, 75.5, 40.0]}\n")
        self.call(PYARROW, "-B", Path(__file__).with_name("arrow_types.py"), library,
                  PYTHONPATH=str(self.examples / "python"))


class Packages(Outside):
    def test_the_example_runs_from_the_unpacked_deb(self) -> None:
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "debs", "-D", "CPACK_THREADS=0",
                  "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd")
        runtime, = self.folder.glob("debs/samovar_*.deb")
        database, = self.folder.glob("debs/samovar-database_*.deb")
        depends = self.call("dpkg-deb", "--field", runtime, "Depends")
        self.assertIn("libpugixml", depends)
        self.assertNotIn("libpq", depends)
        for package in "libpq5", "samovar (=":
            self.assertIn(package, self.call("dpkg-deb", "--field", database, "Depends"))

        self.call("dpkg-deb", "--extract", runtime, "root")
        self.assertEqual([path for path in self.folder.glob("root/**/pan*") if "libexec" not in path.parts
                          and path.name in ("pan", "pan.1", "pan.1.gz")], [])
        self.call("root/usr/bin/pan.sh", f"-file={ROOT}/examples/orders/clean_orders.ktr", "-param:OUTPUT=cleaned")
        self.assert_orders_were_cleaned("cleaned")

    @unittest.skipUnless((ROOT / ".git").exists(), "this is no git checkout")
    def test_fetch_content_adds_neither_tests_nor_tools(self) -> None:
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.25)
            project(Consumer LANGUAGES CXX)
            include(FetchContent)
            FetchContent_Declare(Samovar GIT_REPOSITORY file://{ROOT}
                                 GIT_TAG {self.call("git", "-C", ROOT, "rev-parse", "HEAD").strip()})
            FetchContent_MakeAvailable(Samovar)
            add_executable(run_file {ROOT}/examples/host/run_file.cpp)
            target_link_libraries(run_file PRIVATE Samovar::samovar)""")
        self.call("cmake", "-G", "Ninja", "-S", ".", "-B", "consumer")
        plan = self.call("ninja", "-C", "consumer", "-t", "commands")
        self.assertIn("plugins/text/csv_input.cpp", plan)
        self.assertNotRegex(plan, r"samovar-src/(tests|tools)/")
        self.call("ninja", "-C", "consumer", f"{ROOT}/examples/host/run_file.cpp^")


class Manual(unittest.TestCase):
    def test_snippets_are_taken_from_the_examples(self) -> None:
        pattern = re.compile(r"<!-- (examples/\S+) -->\n```\w+\n(.*?)```", re.S)
        for page in ("embedding.md", "plugins.md"):
            text = (ROOT / "docs" / page).read_text()
            snippets = pattern.findall(text)
            self.assertEqual(len(snippets), len(re.findall("```(?:cpp|cmake|python)", text)), page)
            for file, snippet in snippets:
                self.assertIn(snippet, (ROOT / file).read_text(), f"{page} differs from {file}")
