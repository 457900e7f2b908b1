import gzip
import json
import signal
import ssl
import struct
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .database import tags
from .network import NetworkTest, free_port, items, table
from .network_servers import PASSWORD, USER
from .proxy import LOGIN

RESULT = f"<result>{tags(name='answer', code='status', response_header='headers')}</result>"


class Server(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls: list[dict[str, Any]] = []
        self.hanging, self.released = threading.Event(), threading.Event()

    def handle_error(self, *_: Any) -> None:
        """Clients leave early on purpose."""


class Handler(BaseHTTPRequestHandler):
    """Notes each call, and answers as the path says."""
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def answer(self, status: int, body: bytes = b"", **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content_Length": str(len(body)), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.calls.append({"method": self.command, "path": self.path, "body": body,
                                  "peer": self.client_address, **self.headers})
        kind, _, rest = self.path[1:].partition("?")[0].partition("/")
        if kind == "to":
            self.answer(302, b"moved", Location=unquote(rest) or self.path, Set_Cookie="visit=1; Path=/")
        elif kind == "private" and self.headers["Authorization"] != LOGIN:
            self.answer(401, b"who?", WWW_Authenticate='Basic realm="tea"')
        elif kind == "digest" and not self.headers.get("Authorization", "").startswith(f'Digest username="{USER}"'):
            self.answer(401, b"who?", WWW_Authenticate='Digest realm="tea", nonce="1"')
        elif kind == "status":
            self.answer(int(rest), b"sorry")
        elif kind == "text":
            self.answer(200, b"caf\xe9", Content_Type="text/plain; " + rest)
        elif kind == "zeros":
            self.answer(200, gzip.compress(bytes(int(rest)), 1), Content_Encoding="gzip")
        elif kind == "json":
            self.answer(200, json.dumps([{"n": number} for number in range(int(rest))]).encode())
        elif kind == "cut":
            self.answer(200, b"half", Content_Length="100")
        elif kind == "hang":
            self.server.hanging.set()
            self.server.released.wait()
        elif kind != "drop":
            self.answer(200, "thé".encode(), Content_Type="application/json", X_Tag="a", X_tag="b")
        self.close_connection = kind in ("cut", "hang", "drop")

    do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_GET

    def log_message(self, *_: Any) -> None:
        pass


class HttpTest(NetworkTest):
    def setUp(self) -> None:
        super().setUp()
        self.server = self.listen()
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def listen(self, certificate: Path | None = None) -> Server:
        server = self.enterContext(Server())
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.shutdown)
        self.addCleanup(server.released.set)
        return server

    def seen(self, key: str) -> list[Any]:
        return [call.get(key) for call in self.server.calls]

    def call(self, kind: str, paths: list[str], options: str = "", **columns: list[str]) -> str:
        urls = [self.url + path if path.startswith("/") else path for path in paths]
        return self.run_step(table(url=urls, **columns),
                             (kind, options + tags(urlInField="Y", urlField="url", method="GET") + RESULT),
                             has_error_hop=True)

    def assert_rejected(self, *reasons: str) -> None:
        for why, reason in zip(self.column("why", "rejected"), reasons, strict=True):
            self.assertIn(reason, why)
            self.assertNotIn(PASSWORD, why)


class Steps(HttpTest):
    def test_rest_sends_methods_bodies_and_parameters_over_one_connection(self) -> None:
        methods = ["POST", "PUT", "PATCH", "DELETE", "HEAD", "GET"]
        options = (tags(method="POST", dynamicMethod="Y", methodFieldName="verb", bodyField="text", httpLogin=USER,
                        httpPassword=PASSWORD, applicationType="JSON")
                   + items("headers/header", {"field": "verb", "name": "X-Verb"})
                   + items("parameters/parameter", {"field": "text", "name": "q"})
                   + items("matrixParameters/matrixParameter", {"field": "text", "name": "m"}))
        self.call("Rest", ["/private/a?b=1"] * 6, options, verb=methods, text=["é &/"] * 6)
        self.assertEqual(self.seen("method"), methods)
        self.assertEqual(self.seen("X-Verb"), methods)
        self.assertEqual(self.seen("body"), ["é &/".encode()] * 3 + [b""] * 3)
        self.assertEqual(self.seen("Content-Type"), ["application/json"] * 3 + [None] * 3)
        self.assertEqual({path.upper() for path in self.seen("path")},
                         {"/PRIVATE/A;M=%C3%A9%20%26%2F?B=1&Q=%C3%A9+%26%2F"})
        self.assertEqual(len(set(self.seen("peer")[2:])), 1)  # a POST or PATCH does not reuse one that was long idle
        self.assertEqual(self.column("answer"), ["thé"] * 4 + ["", "thé"])
        self.assertEqual(json.loads(self.column("headers")[0])["X-Tag"], "a")

    def test_statuses_and_charsets(self) -> None:
        paths = ["/status/404", "/text/charset=latin1", "/text/", "/private", "/text/charset=tea"]
        self.call("Rest", paths)
        self.assertEqual((self.column("status"), self.column("answer")),
                         (["404", "200", "401"], ["sorry", "café", "who?"]))
        self.assert_rejected("UTF-8", "tea")
        self.call("HTTP", paths, items("lookup/arg"))
        self.assertEqual(self.column("answer"), ["sorry", "café", "café"])
        self.assert_rejected("the status 401", "tea")

    def test_post_sends_forms_texts_and_files(self) -> None:
        self.write("é b", "content")
        form = items("lookup/arg", {"name": "text", "parameter": "t"},
                     {"name": "type", "parameter": "Content-Type", "header": "Y"})
        for options in (form, items("lookup/query", {"name": "text", "parameter": "q"}),
                        tags(requestEntity="text", encoding="ISO-8859-1"), tags(requestEntity="text", postafile="Y")):
            self.call("HTTPPOST", ["/"], options, text=["é b"], type=["a/b"])
        self.assertEqual(self.seen("body"), [b"t=%C3%A9+b", b"q=%E9+b", b"\xe9 b", b"content"])
        self.assertEqual(self.seen("Content-Type"), ["a/b", "text/xml", "text/xml; ISO-8859-1", "text/xml"])

    def test_a_digest_challenge_is_answered(self) -> None:
        self.call("HTTPPOST", ["/digest"], tags(httpLogin=USER, httpPassword=PASSWORD, requestEntity="text"),
                  text=["a"])
        self.assertEqual((self.column("status"), self.seen("body")[-1]), (["200"], b"a"))

    def test_a_value_cannot_add_a_header(self) -> None:
        self.call("HTTP", ["/", "/", "/\r\nX-More: 1"], items("lookup/header", {"name": "text", "parameter": "X-Text"}),
                  text=["a\r\nX-More: 1", "fine", "fine"])
        self.assertEqual(self.seen("X-Text"), ["fine"])
        self.assert_rejected("the header X-Text holds a line break", "the URL holds a line break")

    def test_redirects_keep_secrets_at_home_and_stay_on_the_web(self) -> None:
        other = self.listen()
        self.write("local", "private")
        self.call("HTTP", ["/to/%2Fprivate", f"/to/http://localhost:{other.server_port}/", "/to/",
                           f"/to/file://{self.folder}/local", f"file://{self.folder}/local"],
                  tags(httpLogin=USER, httpPassword=PASSWORD)
                  + items("lookup/header", {"name": "key", "parameter": "X-Key"}),
                  key=["k"] * 5)
        self.assertEqual(self.column("status"), ["200", "200"])
        self.assertEqual((self.seen("X-Key")[:2], self.seen("Cookie")[:3]), (["k", "k"], [None, "visit=1", None]))
        self.assertEqual(other.calls[0].keys() & {"Authorization", "X-Key", "Cookie"}, set())
        self.assert_rejected("more than 20 redirects", "only http and https", "only http and https")

    def test_failures_reject_their_row_and_show_no_secret(self) -> None:
        self.call("Rest", [f"http://{USER}:{PASSWORD}@127.0.0.1:{free_port()}/a?key={PASSWORD}", "/cut", "/",
                           "/drop", f"/zeros/{257 << 20}", "/zeros/3"], tags(method="POST"))
        self.assert_rejected("/a: Failed to connect", "96 bytes remaining", "without an answer", "more than 256 MiB")
        self.assertEqual(self.seen("path").count("/drop"), 1)
        self.assertEqual(self.column("status"), ["200", "200"])

    def test_a_silent_server_is_given_up_and_a_stop_does_not_wait_for_it(self) -> None:
        self.write_flow(table(a=["1"]), ("HTTP", tags(url=self.url + "/hang")))
        process = self.start("pan", "-file=main.ktr")
        self.assertTrue(self.server.hanging.wait(60))
        process.send_signal(signal.SIGTERM)
        self.finish(process, 128 + signal.SIGTERM)
        self.call("HTTP", ["/hang"], tags(socketTimeout=100))
        self.assert_rejected("the server was silent for 100 ms")

    def test_only_a_proxy_in_the_options_is_used(self) -> None:
        self.environment["http_proxy"] = f"http://127.0.0.1:{free_port()}"
        far = f"http://localhost:{free_port()}/far"
        self.call("Rest", ["/near"])
        self.call("Rest", [far], tags(proxyHost="127.0.0.1", proxyPort=self.server.server_port, httpLogin=USER,
                                      httpPassword=PASSWORD))
        self.assertEqual(self.seen("path"), ["/near", far])
        self.assertEqual((self.seen("Proxy-Authorization"), self.seen("Authorization")), ([None, LOGIN], [None, None]))

    def test_certificates_are_verified_against_each_kind_of_store(self) -> None:
        pem = self.certificate()
        port = self.listen(pem).server_port
        urls = [f"https://localhost:{port}/", f"https://127.0.0.1:{port}/"]
        self.call("Rest", urls[:1])
        self.assert_rejected("certificate")
        der = subprocess.run(["openssl", "x509", "-in", pem, "-outform", "DER"], check=True, capture_output=True).stdout
        (self.folder / "store.jks").write_bytes(
            struct.pack(">IIIIH1sQH5sI", 0xFEEDFEED, 2, 1, 2, 1, b"a", 0, 5, b"X.509", len(der)) + der + bytes(20))
        subprocess.run(["openssl", "pkcs12", "-export", "-nokeys", "-in", pem, "-passout", f"pass:{PASSWORD}", "-out",
                        self.folder / "store.p12"], check=True)
        for store in (pem.name, "store.jks", "store.p12"):
            with self.subTest(store):
                self.call("Rest", urls, tags(trustStoreFile=store, trustStorePassword=PASSWORD))
                self.assertEqual(self.column("answer"), ["thé"])
                self.assert_rejected("host name")

    def test_rest_ignores_certificates_only_on_request(self) -> None:
        url = f"https://127.0.0.1:{self.listen(self.certificate()).server_port}/"
        self.assertIn("certificates are not verified", self.call("Rest", [url], tags(ignoreSsl="Y")))
        self.assertEqual(self.column("answer"), ["thé"])
        self.assertNotIn("ignoreSsl", self.call("Rest", [url], tags(ignoreSsl="N")))
        self.assert_rejected("certificate")

    def test_the_login_goes_to_the_server_or_for_rest_to_the_proxy(self) -> None:
        for kind, sent in ("HTTP", LOGIN), ("HTTPPOST", LOGIN), ("Rest", None):
            proxy = self.proxy(self.server.server_port, needs_login=kind == "Rest")
            self.call(kind, ["/a"], tags(proxyHost="127.0.0.1", proxyPort=proxy.server_address[1], httpLogin=USER,
                                         httpPassword=PASSWORD))
            self.assertEqual([request.split()[1] for request in proxy.requests], [self.url + "/a"])
            self.assertEqual((self.column("answer"), self.seen("Authorization")[-1]), (["thé"], sent))

    def test_a_proxy_tunnels_https_and_keeps_its_login(self) -> None:
        self.server = self.listen(pem := self.certificate())
        port = self.server.server_port
        proxy = self.proxy(port)
        options = tags(proxyHost="127.0.0.1", proxyPort=proxy.server_address[1], httpLogin=USER,
                       trustStoreFile=pem.name)
        self.call("Rest", [f"https://localhost:{port}/"] * 2, options + tags(httpPassword=PASSWORD))
        self.assertEqual((self.column("answer"), proxy.requests), (["thé"] * 2, [f"CONNECT localhost:{port}"]))
        self.assertEqual(self.seen("Authorization") + self.seen("Proxy-Authorization"), [None] * 4)
        self.call("Rest", [f"https://localhost:{port}/"], options + tags(httpPassword="wrong"))
        self.assert_rejected("407")

    def test_a_reader_fetches_a_url(self) -> None:
        reader = "JsonInput", (tags(IsInFields="Y", readurl="Y", valueField="url")
                               + items("fields/field", {"name": "n", "type": "String", "path": "$[*].n"}))
        self.run_step(table(url=[self.url + "/to/%2Fjson%2F20000"]), reader)
        self.assertTrue(self.column("n") == [str(number) for number in range(20000)])
        for path, reason in (("/status/404", "the status 404"), ("/cut", "96 bytes remaining")):
            self.assertIn(reason, self.run_step(table(url=[f"{self.url}{path}?key={PASSWORD}"]), reader, code=1))


class Availability(HttpTest):
    def test_the_step_answers_for_each_row(self) -> None:
        urls = [self.url + "/to/%2F", self.url + "/status/503", f"http://127.0.0.1:{free_port()}", "tea", ""]
        self.run_step(table(url=urls), ("WebServiceAvailable", tags(urlField="url", resultfieldname="up")),
                      has_error_hop=True)
        self.assertEqual(self.column("up"), ["Y", "N", "N", "N"])
        self.assertIn("holds no address", self.read("rejected"))

    def test_the_entry_gives_up_in_time(self) -> None:
        self.run_entries(("WEBSERVICE_AVAILABLE", tags(url=self.url)))
        self.run_entries(("WEBSERVICE_AVAILABLE", tags(url=self.url + "/hang", readTimeOut=100)), code=1)


class Entries(HttpTest):
    def test_gets_and_posts_after_a_challenge(self) -> None:
        self.write("form", "a=1")
        options = tags(url=self.url + "/private", targetfilename="out/a", username=USER, password=PASSWORD)
        self.run_entries(("HTTP", options), ("HTTP", options + tags(uploadfilename="form", file_appended="Y")))
        self.assertEqual(self.read("out/a"), "théthé")
        self.assertEqual((self.seen("Authorization"), self.seen("body")[-1]), ([None, LOGIN] * 2, b"a=1"))

    def test_some_hosts_bypass_the_proxy(self) -> None:
        proxy = self.proxy(self.server.server_port, needs_login=False)
        options = tags(targetfilename="a", proxy_host="127.0.0.1", proxy_port=proxy.server_address[1])
        self.run_entries(("HTTP", options + tags(url=self.url + "/near", non_proxy_hosts=r"127\..*")),
                         ("HTTP", options + tags(url=self.url + "/far", non_proxy_hosts="localhost")))
        self.assertEqual((self.seen("path"), proxy.requests), (["/near", "/far"], [f"GET {self.url}/far"]))

    def test_runs_for_each_row(self) -> None:
        rows = self.giving_rows(URL=[self.url, self.url + "/zeros/2"], DESTINATION=["out/a", "out/b"])
        self.run_entries(rows, ("HTTP", tags(run_every_row="Y")))
        self.assertEqual(self.tree("out"), {"a": "thé".encode(), "b": bytes(2)})

    def test_a_failed_download_leaves_the_old_file(self) -> None:
        self.write("out/a", "old")
        for path, reason in (("/cut", "96 bytes remaining"), ("/status/500", "the status 500")):
            self.assertIn(reason, self.run_entries(("HTTP", tags(url=self.url + path, targetfilename="out/a")), code=1))
            self.assertEqual(self.tree("out"), {"a": b"old"})
