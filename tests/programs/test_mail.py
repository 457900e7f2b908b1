import email
import email.policy
import io
import json
import zipfile
from typing import Any

from .database import tags
from .network import NetworkTest, items, table
from .network_servers import PASSWORD, USER
from .test_kitchen import Entry

FIELDS = tags(server="host", port="port", replyto="sender", destination="to")


class MailTest(NetworkTest):
    def listen(self, security: str = "plain") -> None:
        (self.folder / "inbox").mkdir(exist_ok=True)
        self.port = self.serve("smtp", self.folder / "inbox", security, self.certificate())

    def inbox(self) -> list[Any]:
        records = [json.loads(text) for _, text in sorted(self.tree("inbox").items())]
        return [{**record, "mail": email.message_from_string(record["text"], policy=email.policy.default)}
                for record in records]

    def attached(self, place: int) -> dict[str, bytes]:
        parts = list(self.inbox()[place]["mail"].iter_parts())[1:]
        return {part.get_filename(): part.get_payload(decode=True) for part in parts}

    def send(self, options: str, to: list[str], **columns: list[str]) -> None:
        fixed = {"host": "localhost", "port": str(self.port), "sender": "etl@localhost"}
        self.run_step(table(to=to, **{name: [value] * len(to) for name, value in fixed.items()}, **columns),
                      ("Mail", FIELDS + options), has_error_hop=True)

    def entry(self, more: str = "", **options: object) -> Entry:
        return "MAIL", more + tags(server="localhost", port=self.port, replyto="etl@localhost",
                                   destination="a@localhost", **options)

    def test_the_step_sends_any_text_unchanged_over_one_connection(self) -> None:
        self.listen()
        subject, text = "Thé " * 40 + "☕", "one\n.\n.two é" + "x" * 2000
        self.send(tags(subject="subject", comment="text", destinationBCc="blind", replytoname="name"),
                  ['a@localhost b@localhost, "Lee, Ann" <c@localhost>', "root"], subject=[subject, "plain"],
                  text=[text, "t"], blind=["d@localhost", ""], name=["Zoë", 'the "E" \\ team'])
        first, second = self.inbox()
        self.assertEqual(first["to"], [f"{name}@localhost" for name in "abcd"])
        self.assertNotRegex(first["text"], r"\bd@localhost")
        self.assertEqual((first["mail"]["Subject"], first["mail"]["From"]), (subject, "Zoë <etl@localhost>"))
        self.assertEqual(first["mail"]["To"].addresses[2].display_name, "Lee, Ann")
        self.assertEqual(first["mail"].get_body().get_content().replace("\r\n", "\n"), text + "\n\n")
        self.assertEqual(first["mail"]["Date"].defects, ())
        self.assertEqual(second["mail"]["From"].addresses[0].display_name, 'the "E" \\ team')
        self.assertEqual((second["to"], second["peer"]), (["root"], first["peer"]))

    def test_a_value_cannot_add_a_header_or_a_recipient(self) -> None:
        self.listen()
        more = "x\r\nCc: b@localhost"
        self.send(tags(subject="text", replytoname="text", attachContentFromField="Y", attachContentField="text",
                       attachContentFileNameField="text"),
                  ["a@localhost\r\nRCPT TO:<b@localhost>", "a@localhost nobody@localhost", "a@localhost> x",
                   "a@localhost"], text=[more] * 4)
        (only,) = self.inbox()
        self.assertEqual(only["to"], ["a@localhost"])
        self.assertNotIn("\nCc:", only["text"])
        self.assertEqual(list(self.attached(0).values()), [more.encode()])
        for why, reason in zip(self.column("why", "rejected"), ("line break", "550 no such user", "not a mail address"),
                               strict=True):
            self.assertIn(reason, why)

    def test_the_step_attaches_a_folder_and_zips_it_past_the_limit(self) -> None:
        self.listen()
        files = {"small/é.csv": "a\n", "small/b.log": "b", "large/c.csv": "c" * (2 << 20)}
        for name, text in files.items():
            self.write(name, text)
        self.send(tags(isFilenameDynamic="Y", dynamicFieldname="folder", dynamicWildcard="names", zip_files="Y",
                       zip_name="all.zip", zip_limit_size=1), ["a@localhost"] * 2, folder=["small", "large"],
                  names=[".*csv"] * 2)
        self.assertEqual(self.attached(0), {"é.csv": b"a\n"})
        with zipfile.ZipFile(io.BytesIO(self.attached(1)["all.zip"])) as archive:
            self.assertEqual(archive.read("c.csv").decode(), files["large/c.csv"])

    def test_the_entry_reports_on_the_job_with_its_files_and_images(self) -> None:
        self.listen()
        self.write("report.txt", "figures")
        self.write("logo.png", "image")
        images = items("embeddedimages/embeddedimage", {"image_name": "logo.png", "content_id": "logo"})
        self.run_entries(("ADD_RESULT_FILENAMES", items("fields/field", {"name": "report.txt"})),
                         self.entry(f"<filetypes>{tags(filetype='GENERAL')}</filetypes>" + images, include_files="Y",
                                    use_Priority="Y", priority="low", importance="high"),
                         self.entry(images, use_HTML="Y", comment='<img src="cid:logo">', contact_person="<Ann>"))
        plain, html = (record["mail"] for record in self.inbox())
        self.assertIn("JobName : main", plain.get_body().get_content())
        self.assertEqual((plain["X-Priority"], plain["Importance"]), ("3", "high"))
        self.assertEqual(self.attached(0), {"report.txt": b"figures"})
        self.assertEqual(html.get_content_type(), "multipart/related")
        self.assertIn("Person to contact : &lt;Ann><br>", html.get_payload(0).get_content())
        image = html.get_payload(1)
        self.assertEqual((image["Content-ID"], image.get_content_type()), ("<logo>", "image/png"))

    def test_encryption_is_verified_and_never_dropped(self) -> None:
        def secure(kind: str, password: str = PASSWORD) -> Entry:
            return self.entry(use_secure_auth="Y", secureconnectiontype=kind, use_auth="Y", auth_user=USER,
                              auth_password=password)

        self.listen()
        self.assertIn("STARTTLS not supported", self.run_entries(secure("TLS"), code=1))
        for security, kind in (("starttls", "TLS"), ("tls", "SSL")):
            self.listen(security)
            self.environment.pop("SSL_CERT_FILE", None)
            self.assertIn("certificate", self.run_entries(secure(kind), code=1))
            self.environment["SSL_CERT_FILE"] = str(self.folder / "localhost.pem")
            self.assertIn("Login denied", self.run_entries(secure(kind, PASSWORD + "!"), code=1))
            self.run_entries(secure(kind))
        self.assertEqual([record["logged_in"] for record in self.inbox()], [True, True])
