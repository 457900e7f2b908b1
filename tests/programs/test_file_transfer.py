import ctypes
import getpass
import os
import re
import signal
import socket
import subprocess
import time

from .database import tags
from .harness import PATIENCE
from .network import NetworkTest, free_port, table
from .network_servers import PASSWORD, USER
from .test_kitchen import Entry

FILES = {"a.csv": b"one\r\ntwo\n", 'é "b" %41#.csv': bytes(range(256)), "data": b""}


class TransferTest(NetworkTest):
    def fill(self, folder: str) -> None:
        """The files, and a folder whose name ends like one of them."""
        (self.folder / folder / "old data").mkdir(parents=True)
        for name, content in FILES.items():
            (self.folder / folder / name).write_bytes(content)


class Ftp(TransferTest):
    def setUp(self) -> None:
        super().setUp()
        self.fill("server/in")
        (self.folder / "local").mkdir()
        self.port = self.serve("ftp", self.folder / "server")

    def entry(self, kind: str, **options: object) -> Entry:
        return kind, tags(**{"servername": "127.0.0.1", "port": self.port, "username": USER, "password": PASSWORD,
                             "binary": "Y", "control_encoding": "UTF-8", "ftpdirectory": "in", "remoteDirectory": "/in",
                             "targetdirectory": "local", "localDirectory": "local", **options})

    def test_gets_and_removes_then_puts_back(self) -> None:
        for active in "NY":
            self.run_entries(self.entry("FTP", remove="Y", active=active), self.entry("FTP"))
            self.assertEqual((self.tree("local"), self.tree("server")), (FILES, {}))
            self.run_entries(self.entry("FTP_PUT", remove="Y", active=active))
            self.assertEqual((self.tree("local"), self.tree("server/in")), ({}, FILES))

    def test_a_large_text_file(self) -> None:
        (self.folder / "local/large").write_bytes(b"ab\r\nc" * 100_000)
        self.run_entries(self.entry("FTP_PUT", binary="N"), self.entry("FTP", wildcard="large"))
        self.assertTrue(self.tree("local") == {"large": b"ab\nc" * 100_000})

    def test_moves_on_the_server_and_converts_line_ends(self) -> None:
        self.run_entries(self.entry("FTP", wildcard="a.*", binary="N", movefiles="Y", movetodirectory="../done",
                                    createmovefolder="Y"))
        self.assertEqual((self.tree("local"), self.tree("server/done")),
                         ({"a.csv": b"one\ntwo\n"}, {"a.csv": FILES["a.csv"]}))
        (self.folder / "local/a.csv").write_bytes(FILES["a.csv"])
        self.run_entries(self.entry("FTP_PUT", binary="N", remoteDirectory=""))
        self.assertEqual(self.tree("server")["a.csv"], b"one\ntwo\n")

    def test_only_new_files(self) -> None:
        self.write("local/a.csv", "mine")
        self.run_entries(self.entry("FTP", wildcard="a.*", only_new="Y", remove="Y"),
                         self.entry("FTP_PUT", only_new="Y", remove="Y"))
        self.assertEqual((self.tree("local"), self.tree("server/in")), ({"a.csv": b"mine"}, FILES))
        self.run_entries(self.entry("FTP", wildcard="a.*", only_new="Y", ifFileExists="ifFileExistsFail"), code=1)
        self.run_entries(self.entry("FTP", wildcard="a.*", only_new="Y", ifFileExists="ifFileExistsCreateUniq"))
        self.assertCountEqual(self.tree("local").values(), [b"mine", FILES["a.csv"]])

    def test_a_file_that_was_not_saved_stays_on_the_server(self) -> None:
        self.write("server/in/broken", "new")
        self.write("local/broken", "old")
        self.run_entries(self.entry("FTP", wildcard="broken", remove="Y"), code=1)
        self.run_entries(self.entry("FTP", wildcard="a.*", remove="Y", targetdirectory="missing"), code=1)
        self.assertEqual((self.tree("local"), self.tree("server/in")),
                         ({"broken": b"old"}, {**FILES, "broken": b"new"}))

    def test_names_stay_in_their_folder_and_add_no_command(self) -> None:
        self.write("server/outside", "x")
        self.write("server/odd/fine", "x")
        self.assertIn("directly in the folder", self.run_entries(self.entry("FTP", ftpdirectory="odd"), code=1))
        self.assertFalse((self.folder / "outside").exists())
        more = "in\r\nDELE in/a.csv"
        for option in ("ftpdirectory", "username", "password", "movetodirectory"):
            self.assertIn("line break", self.run_entries(
                self.entry("FTP", **{"movefiles": "Y", "movetodirectory": "/odd", option: more}), code=1))
        self.assertEqual(self.tree("server/in"), FILES)

    def test_refusals_and_silence(self) -> None:
        self.assertIn("530", self.run_entries(self.entry("FTP", password=PASSWORD + "!"), code=1))
        self.assertIn("550", self.run_entries(self.entry("FTP_PUT", remoteDirectory="missing"), code=1))
        with socket.create_server(("127.0.0.1", 0)) as silent:
            log = self.run_entries(self.entry("FTP", port=silent.getsockname()[1], timeout=100), code=1)
        self.assertIn("silent for 100 ms", log)


class Sftp(TransferTest):
    def setUp(self) -> None:
        super().setUp()
        self.port = free_port()
        self.make_key("user", PASSWORD)
        self.server = self.listen("host")

    def make_key(self, name: str, passphrase: str = "", *form: str) -> None:
        """It is an RSA key if its name says so."""
        subprocess.run(["ssh-keygen", "-q", "-t", "rsa" if "rsa" in name else "ed25519", "-b", "2048", "-a", "1",
                        "-N", passphrase, "-f", self.folder / name, *form], check=True)

    def listen(self, key: str) -> "subprocess.Popen[str]":
        """OpenSSH, which lets only this test's key in, and only for SFTP."""
        self.make_key(key)
        (self.folder / "server").mkdir(exist_ok=True)
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)  # which its service would make
        self.write("sshd_config", f"ListenAddress 127.0.0.1:{self.port}\nHostKey {self.folder}/{key}\nPidFile none\n"
                   f"AuthorizedKeysFile {self.folder}/user.pub\nStrictModes no\nAuthenticationMethods publickey\n"
                   f"Subsystem sftp internal-sftp\nForceCommand internal-sftp -d {self.folder}/server\n"
                   "DisableForwarding yes\n")
        server = self.spawn("/usr/sbin/sshd", "-D", "-f", self.folder / "sshd_config", "-E", self.folder / "sshd.log")
        for _ in range(PATIENCE * 50):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return server
            self.assertIsNone(server.poll(), "sshd has ended")
            time.sleep(0.02)
        self.fail("sshd does not listen")

    def using(self, kind: str, **options: object) -> Entry:
        return kind, tags(**{"servername": "127.0.0.1", "serverport": self.port, "username": getpass.getuser(),
                             "usekeyfilename": "Y", "keyfilename": "user", "keyfilepass": PASSWORD,
                             "targetdirectory": "local", "localdirectory": "local", "createtargetfolder": "Y",
                             **options})

    def test_puts_and_moves_then_gets_and_removes(self) -> None:
        self.fill("local")
        self.run_entries(self.using("SFTPPUT", sftpdirectory="new/in", aftersftpput="delete"), code=1)
        self.assertEqual(self.tree("local"), FILES)
        self.run_entries(self.using("SFTPPUT", sftpdirectory="new/in", createRemoteFolder="Y", aftersftpput="move",
                                    destinationfolder="sent", createdestinationfolder="Y", compression="zlib"))
        self.assertEqual([self.tree(name) for name in ("local", "sent", "server/new/in")], [{}, FILES, FILES])
        self.assertIn("no file to send", self.run_entries(self.using("SFTPPUT"), code=1))
        (self.folder / "server/new/in/old data").mkdir()
        self.run_entries(self.giving_rows(name=["a.csv"]),
                         self.using("SFTP", sftpdirectory="new/in", copyprevious="Y", remove="Y"),
                         self.using("SFTPPUT", copypreviousfiles="Y"),
                         self.using("SFTP", sftpdirectory=self.folder / "server/new/in", remove="Y"))
        self.assertEqual((self.tree("local"), self.tree("server")), (FILES, {"a.csv": FILES["a.csv"]}))

    def test_the_step_sends_content_and_files(self) -> None:
        fields = {"sourceFileFieldName": "source", "remoteDirectoryFieldName": "to", "remoteFilenameFieldName": "name",
                  "createRemoteFolder": "Y"}
        rows = table(source=["local/a", "x", "local/b"], to=["in"] * 3, name=["one", "../two", "three"])
        self.run_step(rows, self.using("SFTPPut", inputIsStream="Y", **fields), has_error_hop=True)
        self.assertEqual(self.tree("server"), {"in/one": b"local/a", "in/three": b"local/b"})
        self.assertEqual(self.column("name", "rejected"), ["../two"])
        self.assertEqual(self.read("sshd.log").count("Accepted publickey"), 1)
        self.write("local/a", "A")
        self.run_step(rows, self.using("SFTPPut", aftersftpput="delete", **fields), has_error_hop=True)
        self.assertEqual((self.tree("server")["in/a"], self.tree("local")), (b"A", {}))
        self.run_step(rows, self.using("SFTPPut", keyfilepass="wrong", **fields), code=1, has_error_hop=True)

    def test_through_an_http_proxy(self) -> None:
        self.write("server/a", "A")
        proxy = self.proxy(self.port)
        through = {"proxyHost": "127.0.0.1", "proxyPort": proxy.server_address[1], "proxyUsername": USER}
        self.assertIn("407", self.run_entries(self.using("SFTP", proxyPassword="wrong", **through), code=1))
        self.run_entries(self.using("SFTP", proxyPassword=PASSWORD, **through))
        self.assertEqual(self.tree("local"), {"a": b"A"})
        self.assertEqual(proxy.requests, [f"CONNECT 127.0.0.1:{self.port}"])

    def test_a_large_file_and_an_empty_obfuscated_password(self) -> None:
        content = os.urandom(5_000_000)
        (self.folder / "large").write_bytes(content)
        self.run_entries(self.using("SFTPPUT", localdirectory=".", wildcard="large", password="Encrypted "),
                         self.using("SFTP"))
        self.assertTrue(self.tree("local") == {"large": content})

    def test_rsa_keys_work_or_are_explained(self) -> None:
        def assert_works_or_says(words: str, entry: Entry) -> None:
            log = self.run_entries(entry, code=int(lacks_rsa))
            self.assertEqual(bool(re.search(f"libssh2 before 1.11.*{words}", log)), lacks_rsa, log)

        lacks_rsa = ctypes.CDLL("libssh2.so.1").libssh2_version(0x010B00) == 0
        self.assertNotIn("RSA", self.run_entries(self.using("SFTP", keyfilepass="wrong"), code=1))
        for form in "RFC4716", "PEM", "PKCS8":
            self.make_key(f"rsa-{form}", "", "-m", form)
            self.write("user.pub", self.read(f"rsa-{form}.pub"))
            assert_works_or_says("log in with", self.using("SFTP", keyfilename=f"rsa-{form}", keyfilepass=""))
        self.port = free_port()
        self.listen("rsa-host")
        assert_works_or_says("host key", self.using("SFTP", keyfilename="rsa-PEM", keyfilepass=""))

    def test_a_changed_host_key_is_refused(self) -> None:
        self.run_entries(self.using("SFTP"), self.using("SFTP"))
        known = f"[127.0.0.1]:{self.port} {' '.join(self.read('host.pub').split()[:2])}\n"
        self.assertEqual(self.read("home/.kettle/known_hosts"), known)
        self.server.kill()
        self.server.wait()
        self.write("sshd.log", "")
        self.listen("other")
        self.assertIn("has changed to SHA256:", self.run_entries(self.using("SFTP"), code=1))
        self.assertNotIn("Accepted", self.read("sshd.log"))
        self.assertEqual(self.read("home/.kettle/known_hosts"), known)


class SftpWithPassword(TransferTest):
    def test_logs_in_and_stops_in_the_middle_of_a_download(self) -> None:
        self.write("local/a", "new")
        (self.folder / "server").mkdir()
        options = tags(servername="localhost", serverport=self.serve("sftp", self.folder / "server"), username=USER,
                       localdirectory="local", targetdirectory="local", remove="Y")
        self.run_entries(("SFTPPUT", options + tags(password=PASSWORD + "!")), code=1)
        self.run_entries(("SFTPPUT", options + tags(password=PASSWORD)))
        self.write_job(("SFTP", options + tags(password=PASSWORD)))
        process = self.start("kitchen", "-file=main.kjb")
        while process.poll() is None and not (self.folder / "server/reading").exists():
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        self.finish(process, 128 + signal.SIGTERM)
        self.assertEqual((self.tree("local"), self.read("server/a")), ({}, "new"))
