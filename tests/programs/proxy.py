"""An HTTP proxy on loopback that leads to one port of loopback, whatever it is asked for."""

import base64
import contextlib
import http.client
import io
import select
import socket
from socketserver import StreamRequestHandler, ThreadingTCPServer

from .network_servers import PASSWORD, USER

LOGIN = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


class Proxy(ThreadingTCPServer):
    def __init__(self, target_port: int, needs_login: bool) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.target_port, self.needs_login = target_port, needs_login
        self.requests: list[str] = []  # The method and address that each admitted connection began with.


class Relay(StreamRequestHandler):
    rbufsize = 0  # What follows the headers stays in the socket.
    server: Proxy

    def handle(self) -> None:
        method, address, version = self.rfile.readline().decode().split()
        headers = b"".join(iter(self.rfile.readline, b"\r\n")) + b"\r\n"
        if self.server.needs_login and http.client.parse_headers(io.BytesIO(headers))["Proxy-Authorization"] != LOGIN:
            self.wfile.write(b'HTTP/1.1 407 Who?\r\nProxy-Authenticate: Basic realm="tea"\r\nContent-Length: 0\r\n'
                             b"Connection: close\r\n\r\n")
            return
        self.server.requests.append(f"{method} {address}")
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as target:
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                target.sendall(f"{method} /{address.split('/', 3)[3]} {version}\r\n".encode() + headers)
            other_end = {self.connection: target, target: self.connection}
            with contextlib.suppress(ConnectionError):
                while data := (ready := select.select(list(other_end), [], [])[0][0]).recv(65536):
                    other_end[ready].sendall(data)
