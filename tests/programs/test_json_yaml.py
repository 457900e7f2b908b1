"""The JSON and YAML steps: what the cases do not show."""

import json
import random

from programs.database import Step, grid, tags
from programs.documents import DocumentTest, reader
from programs.network import NetworkTest, table


def json_input(*paths: str) -> Step:
    return reader("JsonInput", {f"f{number}": path for number, path in enumerate(paths)})


class JsonTest(DocumentTest):
    def test_a_large_array_gives_the_same_rows_in_parts(self) -> None:
        chance = random.Random(1)
        items = [{"id": n, "text": "x" + "".join(chance.choices("\"'\\[]{},: é\n", k=200)), "data": [[n]]}
                 for n in range(20_000)]
        expected = [[str(item["id"]), item["text"]] for item in items]
        nested = {"a": {"data": [{"id": -1}]}, "note": "data", "all": {"skip": [], "data": items}, "data": [{"id": -2}]}
        for document, start in (items, "$[*]."), (items, "$.."), (nested, "$.all.data[?(@.id >= 0)]."):
            self.write("in", json.dumps(document))
            self.assertGreater(len(self.read("in")), 4 << 20)
            self.assertTrue(self.rows(json_input(start + "id", start + "text")) == expected, start)

    def test_a_scan_streams_the_arrays_of_an_object_in_order(self) -> None:
        items = [{"id": n, "pad": "x" * 300} for n in range(20_000)]
        document: dict[str, object] = {"a": {"first": items[:3], "id": None}, "none": [], "data": items}
        expected = [[str(n)] for n in (0, 1, 2, *range(20_000))]
        self.write("in", json.dumps(document))
        self.assertTrue(self.rows(json_input("$..id")) == expected)
        self.write("in", json.dumps(document | {"id": "last"}))
        self.assertTrue(self.rows(json_input("$..id")) == [["last"], *expected])
        self.write("in", json.dumps(document).replace('"id": 19999', '"id" 19999'))
        self.assertEqual(self.rows(reader("JsonInput", {"id": "$..id"}, limit=2)), expected[:2])

    def test_a_large_array_is_checked_to_its_end(self) -> None:
        start = "[" + '{"a": 1, "b": {"c": 2}},\n' * 200_000
        self.write("in", start)
        self.assert_fails("expected one JSON value", json_input("$[*].a"))
        self.write("in", start + '{"a" 1}]')
        self.assert_fails("line 200001", json_input("$[*].a"))
        self.write("in", start + '{"a": 1}]')
        self.assert_fails("cannot be paired", json_input("$[*].a", "$[*].b.c"))

    def test_keys_are_found_however_objects_differ(self) -> None:
        chance = random.Random(2)

        def members(depth: int) -> str:
            keys = chance.sample(range(40), chance.choice([2, 30])) + [0] * chance.randrange(2)
            keys = chance.choice([keys, sorted(keys), list(range(30))])
            return "{" + ",".join(f'"k{key}":{members(depth - 1) if depth and key < 3 else chance.randrange(99)}'
                                  for key in keys) + "}"

        self.write("in", "[" + ",".join(members(1) for _ in range(300)) + "]")
        rows = self.rows(reader("JsonInput", {f"k{key}": f"$[*].k{key}" for key in range(6)}, includeNulls="Y"))
        self.assertEqual([[text and json.loads(text) for text in row] for row in rows],
                         [[item.get(f"k{key}") for key in range(6)] for item in json.loads(self.read("in"))])

    def test_an_error_page_in_a_field_is_one_string(self) -> None:
        page = "<p>Sorry,\ntry later</p>"
        steps = (grid("s String", [['{"a": 1}'], [page]]),
                 reader("JsonInput", {"a": "$.a", "all": "$"}, IsInFields="Y", valueField="s"))
        self.assertEqual([row[1:] for row in self.rows(*steps)], [["1", '{"a":1}'], [None, page]])
        self.assertIn("holds text that is not JSON", self.run_steps(*steps))

    def test_nan_is_a_number_but_no_integer(self) -> None:
        self.write("in", '{"a": NaN}')
        self.assertEqual(self.rows(reader("JsonInput", {"a Number": "$.a"})), [["NaN"]])
        self.assert_fails("'NaN' is not an Integer", reader("JsonInput", {"a Integer": "$.a"}))

    def test_only_nulls_repeat(self) -> None:
        self.write("in", '[{"n": 1, "s": "a"}, {"n": 2}, {"n": 3, "s": ""}, {"s": "b"}]')
        kind, options = json_input("$[*].n", "$[*].s")
        self.assertEqual(self.rows((kind, options.replace("<repeat>N", "<repeat>Y"))),
                         [["1", "a"], ["2", "a"], ["3", ""], ["3", "b"]])

    def test_filters(self) -> None:
        self.write("in", '{"min": 2, "l": [{"n": 1, "t": ["a", "b"]}, '
                         '{"n": 2, "t": [], "s": "x]y"}, {"n": 3, "t": ["c"]}]}')
        wanted = {"@.n >= $.min": "23", "!@.s": "13", "!(@.n < 3)": "3", "@.n == '1'": "1", "@.n nin [1, 3]": "2",
                  "@.t.length() == 1": "3", "@.t empty true": "2", "@.t size 2": "1", "'c' in @.t": "3",
                  "@.t subsetof ['a','b']": "12", "@.t anyof ['b']": "1", "@.s == 'x]y'": "2", "@.s != 'x]y'": "13",
                  "@.t contains 'a' || @.n > 1 && @.n < 3": "12"}
        for test, numbers in wanted.items():
            self.assertEqual(self.rows(json_input(f"$.l[?({test})].n")), [[n] for n in numbers], test)
        self.assertEqual(self.rows(json_input("$.l[0]['n','s']")), [['{"n":1,"s":null}']])

    def test_bad_paths_are_refused_before_the_run(self) -> None:
        faults = {"$.a[": "expected an index", "$.a.sum()": "sum()", "$[?" + "(" * 500: "over 200 parts"}
        for path, message in faults.items():
            self.assert_fails(message, json_input(path), code=3)

    def test_nothing_is_lost_in_silence(self) -> None:
        faults = {'{"a": 1}\n{"a": 2}': "there are several", "[" * 500 + "]" * 500: "deeper than 400",
                  '{"a": 1e30}': "1.0E30", "": "is empty", '{"a": 1, "b": "x': "expected one JSON value"}
        for text, message in faults.items():
            self.write("in", text)
            self.assert_fails(message, reader("JsonInput", {"a Integer": "$.a"}))

    def test_any_text_comes_back_from_json_output(self) -> None:
        text = "a\"\\/\t\u0085\u2028€😀"
        options = tags(outputValue="json") + f"<fields><field>{tags(name='s', element='k')}</field></fields>"
        rows = self.rows(grid("s String", [[text]]), ("JsonOutput", options))
        self.assertEqual(json.loads(rows[0][1]), [{"k": text}])


class ErrorHopTest(NetworkTest):
    def test_a_missing_file_is_rejected_and_then_counts_as_empty(self) -> None:
        self.write("a", '{"n": 1}')
        step = reader("JsonInput", {"n": "$.n"}, IsInFields="Y", IsAFile="Y", valueField="file")
        self.run_step(table(file=["a", "b", "a"]), step, has_error_hop=True)
        self.assertEqual((self.column("n"), self.column("file", "rejected")), (["1", "", "1"], ["b"]))
        self.assertIn("b does not exist", self.run_step(table(file=["a", "b"]), step, code=1))


class YamlTest(DocumentTest):
    def test_anchors_merge_keys_and_scalars(self) -> None:
        self.write("in", "base: &b {n: 0x1F, s: old}\n<<: *b\ns: '007'\n"
                         "at: 2001-12-14 21:59:43.1 -5\nl: [1_000, 'no', 'a, b']")
        step = reader("YamlInput", {"n Integer": "n", "s": "s", "at Date": "at", "l": "l"})
        self.assertEqual(self.rows(step), [[31, "007", "2001-12-15T02:59:43.100Z", "[1000, 'no', 'a, b']\n"]])

    def test_limits(self) -> None:
        laughs = "a0: &a0 text\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 20))
        faults = {laughs: "aliases add over", "a: &a [*a]": "its own anchor", "[" * 300 + "]" * 300: "deeper than 200",
                  ",": "line 1", "a: 1.5": "not a whole number"}
        for text, message in faults.items():
            self.write("in", text)
            self.assert_fails(message, reader("YamlInput", {"a Integer": "a"}))
