"""A mail, FTP or SFTP server on loopback, which prints its port. For /usr/bin/python3, which has Debian's modules.

    network_servers.py smtp FOLDER plain|starttls|tls CERTIFICATE
    network_servers.py ftp|sftp FOLDER
"""

import asyncio
import importlib
import json
import logging
import ssl
import sys
from pathlib import Path
from typing import Any, Iterator

USER, PASSWORD = "ann", "tea-for-2"


class Mailbox:
    """Saves each message with its envelope, and refuses the recipient nobody."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    async def handle_RCPT(self, _server: Any, _session: Any, envelope: Any, address: str, _options: Any) -> str:
        if address.startswith("nobody@"):
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server: Any, session: Any, envelope: Any) -> str:
        record = {"to": envelope.rcpt_tos, "peer": session.peer[1], "logged_in": bool(session.authenticated),
                  "text": envelope.content.decode("ascii")}
        (self.folder / f"{len(list(self.folder.iterdir()))}.json").write_text(json.dumps(record))
        return "250 OK"


async def serve_mail(folder: Path, security: str, certificate: str) -> None:
    smtp = importlib.import_module("aiosmtpd.smtp")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)

    def check(_server: Any, _session: Any, _envelope: Any, _mechanism: str, login: Any) -> Any:
        return smtp.AuthResult(success=(login.login.decode(), login.password.decode()) == (USER, PASSWORD),
                               handled=False)

    def connection() -> Any:
        return smtp.SMTP(Mailbox(folder), hostname="localhost", authenticator=check, auth_require_tls=False,
                         tls_context=tls if security == "starttls" else None, require_starttls=True)

    server = await asyncio.get_running_loop().create_server(connection, "127.0.0.1", 0,
                                                            ssl=tls if security == "tls" else None)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


def serve_files(folder: Path) -> None:
    """The folder named odd also lists a name that leads out of it, and a file named broken cannot be read."""
    handler = importlib.import_module("pyftpdlib.handlers").FTPHandler
    handler.authorizer = importlib.import_module("pyftpdlib.authorizers").DummyAuthorizer()
    handler.authorizer.add_user(USER, PASSWORD, str(folder), perm="elradfmw")
    handler.auth_failed_timeout = 0.01
    system = handler.abstracted_fs
    list_folder, open_file = system.listdir, system.open

    def names(self: Any, path: str) -> Iterator[str]:
        yield from list_folder(self, path)
        if path.endswith("/odd"):
            yield "../outside"

    def opened(self: Any, path: str, mode: str) -> Any:
        return open_file(self, path + "/" * path.endswith("broken"), mode)

    system.listdir, system.open = lambda self, path: list(names(self, path)), opened
    server = importlib.import_module("pyftpdlib.servers").FTPServer(("127.0.0.1", 0), handler)
    print(server.address[1], flush=True)
    server.serve_forever()


async def serve_with_password(folder: Path) -> None:
    """SFTP for a user whom the machine does not know. Reading never ends, and leaves a file named reading."""
    ssh = importlib.import_module("asyncssh")

    async def hang(*_: Any) -> None:
        (folder / "reading").touch()
        await asyncio.Event().wait()

    def files(channel: Any) -> Any:
        server = ssh.SFTPServer(channel, chroot=bytes(folder))
        server.read = hang
        return server

    def logins() -> Any:
        server = ssh.SSHServer()
        server.password_auth_supported = lambda: True
        server.validate_password = lambda *login: login == (USER, PASSWORD)
        return server

    listener = await ssh.listen("127.0.0.1", 0, server_factory=logins, sftp_factory=files,
                                server_host_keys=[ssh.generate_private_key("ssh-ed25519")])
    print(listener.sockets[0].getsockname()[1], flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    logging.basicConfig(level=logging.CRITICAL)
    if sys.argv[1] == "smtp":
        asyncio.run(serve_mail(Path(sys.argv[2]), *sys.argv[3:]))
    elif sys.argv[1] == "sftp":
        asyncio.run(serve_with_password(Path(sys.argv[2])))
    else:
        serve_files(Path(sys.argv[2]))
