"""The XML steps and job entries: their guards, and what the cases do not show."""

import random
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

from programs.database import Step, grid, tags
from programs.documents import DocumentTest, reader, xml_events

XS = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'
ROOT_TEXT = reader("getXMLData", {"text": "."}, loopxpath="/a")
XSLT = ("XSLT", tags(fieldname="xml", resultfieldname="out", xslfilename="sheet.xsl"))


def sheet(body: str, before: str = "") -> str:
    return ('<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">'
            f'{before}<xsl:template match="/" name="t">{body}</xsl:template></xsl:stylesheet>')


def xml_rows(*texts: str) -> Step:
    return grid("xml String", [[text] for text in texts])


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


class GuardTest(DocumentTest):
    def setUp(self) -> None:
        super().setUp()
        self.server = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.server.setblocking(False)
        self.url = f"http://127.0.0.1:{self.server.getsockname()[1]}/x"
        self.write("private.txt", "private")

    def tearDown(self) -> None:
        self.assertRaises(BlockingIOError, self.server.accept)

    def test_nothing_external_is_read(self) -> None:
        for step in ROOT_TEXT, xml_events():
            for address in "private.txt", self.url:
                self.write("in", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{address}">]><a>&e;</a>')
                self.assert_fails("external entities and DTDs are not read", step)
            self.write("in", f'<!DOCTYPE a SYSTEM "{self.url}" [<!ENTITY e "inner">]><a>an &e; text</a>')
            self.assertIn("an inner text", sum(self.rows(step), []))

    def test_entities_and_nesting_are_limited(self) -> None:
        laughs = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
        faults = {f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><a>&e11;</a>': "entit",
                  f'<!DOCTYPE a [<!ENTITY e "{"x" * 100_000}">]><a>{"<b>&e;</b>" * 10_000}</a>': "entit",
                  "<a>" * 300 + "</a>" * 300: "depth"}
        for text, message in faults.items():
            self.write("in", text)
            for step in ROOT_TEXT, xml_events():
                self.assert_fails(message, step)

    def test_a_style_sheet_stays_in_bounds(self) -> None:
        self.write("leak.xsl", '<!DOCTYPE a [<!ENTITY e SYSTEM "private.txt">]>' + sheet("&e;"))
        faults = {sheet('<xsl:document href="made.txt">x</xsl:document>'): "refused",
                  sheet(f"<xsl:copy-of select=\"document('{self.url}')\"/>"): "refused",
                  sheet("", f'<xsl:import href="{self.url}"/>'): "is not fetched",
                  sheet("", '<xsl:import href="leak.xsl"/>'): "external entities",
                  sheet('<xsl:call-template name="t"/>'): "recursion",
                  sheet("<xsl:value-of/>"): "not a valid style sheet"}
        for text, message in faults.items():
            self.write("sheet.xsl", text)
            self.assert_fails(message, xml_rows("<a/>"), XSLT)
        self.assertFalse((self.folder / "made.txt").exists())

    def test_a_schema_includes_local_files_only(self) -> None:
        self.write("my schemas/part.xsd", f'<xs:schema {XS}><xs:element name="a" type="xs:int"/></xs:schema>')
        steps = xml_rows("<a>1</a>", "<a>x</a>", "<!DOCTYPE a><a>1</a>"), (
            "XSDValidator", tags(xmlstream="xml", xdsfilename="my schemas/main.xsd", resultfieldname="ok"))
        self.write("my schemas/main.xsd", f'<xs:schema {XS}><xs:include schemaLocation="part.xsd"/></xs:schema>')
        self.assertEqual([row[1] for row in self.rows(*steps)], [True, False, False])
        self.write("my schemas/main.xsd", f'<xs:schema {XS}><xs:include schemaLocation="{self.url}"/></xs:schema>')
        self.assert_fails("is not fetched", *steps)


class StepTest(DocumentTest):
    def test_validating_while_reading(self) -> None:
        self.write("a.xsd", f'<xs:schema {XS}><xs:element name="a" type="xs:int"/></xs:schema>')
        step = reader("getXMLData", {"text": "."}, loopxpath="/a", validating="Y")
        for start in ('<a xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:noNamespaceSchemaLocation="a.xsd">',
                      "<!DOCTYPE a [<!ELEMENT a (#PCDATA)>]><a>"):
            self.write("in", start + "1</a>")
            self.assertEqual(self.rows(step), [["1"]])
            self.write("in", start + "<b/></a>")
            self.assert_fails("is not valid", step)

    def test_a_document_from_a_url(self) -> None:
        self.write("a.xml", "<a>é</a>")
        self.write("a.json", '{"a": "é"}')
        handler = partial(QuietHandler, directory=str(self.folder))
        server = self.enterContext(HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        for name, kind, path in ("a.xml", "getXMLData", "."), ("a.json", "JsonInput", "$.a"):
            step = reader(kind, {"a": path}, loopxpath="/a", IsInFields="Y", readurl="Y",
                          XmlField="xml", valueField="xml")
            urls = xml_rows(f"http://127.0.0.1:{server.server_port}/{name}", (self.folder / name).as_uri())
            self.assertEqual([row[1] for row in self.rows(urls, step)], ["é", "é"])

    def test_a_token_stays_text(self) -> None:
        self.write("in", """<a><i k="x">no</i><i k="' or '1">yes</i><s k="' or '1"/></a>""")
        step = reader("getXMLData", {"k": "@k", "v": "../i[@k=@_k-]"}, loopxpath="/a/s", usetoken="Y")
        self.assertEqual(self.rows(step), [["' or '1", "yes"]])

    def test_pruning_above_the_loop_and_a_limit_before_a_fault(self) -> None:
        self.write("in", "<a>" + "".join(f"text<g n='{n}'> <i>1</i><i>2</i></g>\n" for n in range(3000)) + "<")
        step = reader("getXMLData", {"n": "../@n * 10000000000 + ."}, loopxpath="/a/g/i", prunePath="/a/g", limit=5999)
        self.assertEqual(self.rows(step), [[str(n * 10**10 + i)] for n in range(3000) for i in (1, 2)][:-1])

    def test_a_file_declares_its_own_encoding(self) -> None:
        for declared, option in ("ISO-8859-1", "UTF-8"), ("UTF-8", "ISO-8859-1"), ("UTF-16", ""), ("windows-1252", ""):
            (self.folder / "in").write_bytes(f'<?xml version="1.0" encoding="{declared}"?><a>é</a>'.encode(declared))
            self.assertEqual(self.rows(reader("getXMLData", {"text": "."}, loopxpath="/a", encoding=option)), [["é"]])
        for declared, words in ("UTF-8", "line 1: Input is not proper UTF-8"), ("windows-1252", "0x81"), ("X", " X"):
            (self.folder / "in").write_text(f'<?xml version="1.0" encoding="{declared}"?><a>\x81</a>', "latin-1")
            self.assert_fails(words, ROOT_TEXT)

    def test_functions_beyond_the_standard(self) -> None:
        self.write("in", "<a><b>Éß.txt</b></a>")
        paths = {"up": "upper-case(b)", "low": "lower-case(b)", "end": "count(b[ends-with(., '.txt')])"}
        self.assertEqual(self.rows(reader("getXMLData", paths, loopxpath="/a")), [["ÉSS.TXT", "éß.txt", "1"]])

    def test_plain_paths_find_what_the_library_does(self) -> None:
        chance = random.Random(1)

        def element(depth: int) -> str:
            name, mark = chance.choice(["a", "a", "b", "p:a"]), chance.randrange(1000)
            attribute = chance.choice(["", f" k='{mark}'", f" p:k='{mark}'", " k=''", " xmlns='urn:d'"])
            text = chance.choice(["", f"{mark}", f"<![CDATA[{mark}]]>", f"<!--{mark}-->"])
            return f"<{name}{attribute}>{text}{''.join(element(depth - 1) for _ in range(depth))}</{name}>"

        names = ["a", "b", "a[2]", "b[1]", ".", "*[name()='a']", "*[name()='p:a'][1]"]
        paths = [chance.choice(["", "", "../", "../../../../", "/r/"])
                 + "/".join(chance.choices(names, k=chance.randint(1, 3))) + chance.choice(["", "/@k"])
                 for _ in range(150)]
        self.write("in", f"<r xmlns:p='urn:p'>{''.join(element(3) for _ in range(5))}</r>")
        for loop, aware in ("//*", "N"), ("//*", "Y"), ("//a | //@k", "N"):
            plain, general = (self.rows(reader("getXMLData", {f"f{n}": form % path for n, path in enumerate(paths)},
                                               loopxpath=loop, namespaceaware=aware)) for form in ("%s", "(%s)"))
            self.assertGreater(sum(map(bool, sum(plain, []))), 300)
            self.assertEqual(plain, general)

    def test_a_large_file_is_pruned_unasked(self) -> None:
        body = "".join(f"<g n='{n}'><i>{n}</i><i xmlns='urn:d'>no</i> <i>&e;</i><!--{'x' * 900}--></g>"
                       for n in range(5000))
        paths = {"n": "../@n", "i": "."}
        expected = [[str(n), text] for n in range(5000) for text in (str(n), "e")]
        for text in (f"<a>{body.replace('&e;', 'e')}</a>",
                     f"<!DOCTYPE a [<!ENTITY e '<i>e</i>'>]><a>{body.replace('<i>&e;</i>', '&e;')}</a>"):
            self.write("in", text)
            self.assertTrue(self.rows(reader("getXMLData", paths, loopxpath="/a/g/i")) == expected)
        self.write("in", f"<a>{body.replace('&e;', 'e')}<never ends")
        self.assertEqual(self.rows(reader("getXMLData", paths, loopxpath="/a/g/i", limit=3)), expected[:3])

    def test_a_style_sheet_indents_as_java_does(self) -> None:
        self.write("sheet.xsl", sheet("<o><p><q>1</q></p></o>", '<xsl:output indent="yes"/>'))
        self.assertEqual(self.rows(xml_rows("<a/>"), XSLT)[0][1],
                         '<?xml version="1.0" encoding="UTF-8"?><o>\n    <p>\n        <q>1</q>\n    </p>\n</o>\n')

    def test_writers_keep_text_as_text(self) -> None:
        text = "]]><b a=\"&amp;\">\t€😀"
        fields = "".join(f"<field>{tags(name='xml', element=name, attribute=flag, content_type=kind)}</field>"
                         for name, flag, kind in (("k", "Y", "Attribute"), ("v", "N", "Element")))
        options = tags(encoding="ISO-8859-1", xml_main_element="a", xml_repeat_element="r", valueName="made")
        options += f"<file><name>in</name></file><fields>{fields}</fields>"
        paths = {"k": "@k", "v": "v"}
        self.run_steps(xml_rows(text), ("XMLOutput", options))
        self.assertEqual(self.rows(reader("getXMLData", paths, loopxpath="/a/r")), [[text, text]])
        read = reader("getXMLData", paths, loopxpath="/r", IsInFields="Y", XmlField="made")
        self.assertEqual(self.rows(xml_rows(text), ("AddXML", options), read)[0][2:], [text, text])

        in_utf8 = "AddXML", options.replace("ISO-8859-1", "UTF-8")
        self.assertIn("€&#128512;</v>", self.rows(xml_rows(text), in_utf8)[0][1])
        self.assert_fails("missing", xml_rows(text), ("XMLOutput", options.replace(">in<", ">missing/in<")),
                          code=3)

        self.write("bell.json", '["\\u0007"]')
        self.assert_fails("U+0007", reader("JsonInput", {"xml": "$[0]"}, "bell.json"), ("XMLOutput", options))


class EntryTest(DocumentTest):
    def run_entry(self, kind: str, options: str, code: int = 0) -> None:
        self.write("main.kjb", "<job><name>main</name><entries><entry><name>START</name><type>SPECIAL</type>"
                   f"<start>Y</start></entry><entry><name>e</name><type>{kind}</type>{options}</entry></entries>"
                   "<hops><hop>"
                   + tags(**{"from": "START"}, to="e", enabled="Y", unconditional="Y") + "</hop></hops></job>")
        self.finish(self.start("kitchen", "-file=main.kjb"), code)

    def test_well_formed(self) -> None:
        self.write("data/good.xml", "<a/>")
        self.write("data/deeper/bad.xml", "<a>")
        folder = f"<fields><field>{tags(source_filefolder='data', wildcard='.*xml')}</field></fields>"
        self.run_entry("XML_WELL_FORMED", folder)
        folder += tags(include_subfolders="Y")
        self.run_entry("XML_WELL_FORMED", folder, code=1)
        self.run_entry("XML_WELL_FORMED", folder + tags(success_condition="success_if_bad_formed_files_less"))

    def test_xsd_validator(self) -> None:
        self.write("a.xsd", f'<xs:schema {XS}><xs:element name="a" type="xs:int"/></xs:schema>')
        for text, code in ("<a>1</a>", 0), ("<a>x</a>", 1):
            self.write("a.xml", text)
            self.run_entry("XSD_VALIDATOR", tags(xmlfilename="a.xml", xsdfilename="a.xsd"), code)

    def test_xslt(self) -> None:
        self.write("a.xml", "<a>é€</a>")
        self.write("a.xsl", sheet('<b p="{$p}"><xsl:value-of select="a"/></b>', '<xsl:param name="p"/>'))
        options = (tags(xmlfilename="a.xml", xslfilename="a.xsl", outputfilename="b.xml")
                   + f"""<parameters><parameter>{tags(name="p", field="it's")}</parameter></parameters>"""
                   f"<outputproperties><outputproperty>{tags(name='encoding', value='ISO-8859-1')}</outputproperty>"
                   "</outputproperties>")
        self.run_entry("XSLT", options)
        self.assertEqual((self.folder / "b.xml").read_bytes(),
                         b'<?xml version="1.0" encoding="ISO-8859-1"?><b p="it\'s">\xe9&#8364;</b>')
        self.run_entry("XSLT", options + tags(iffileexists=2), code=1)
