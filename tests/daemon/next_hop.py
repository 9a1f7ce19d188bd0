"""A scripted SMTP server on loopback that records exactly what it is sent."""

import re
import socket
import socketserver
import threading
from contextlib import suppress
from dataclasses import dataclass, field

EXTENSIONS = ("PIPELINING", "SIZE 80000000", "8BITMIME", "SMTPUTF8", "DSN", "XFORWARD NAME ADDR HELO")


@dataclass
class Delivery:
    commands: list[bytes] = field(default_factory=list)
    wire: bytes = b""
    encrypted: bool = False

    @property
    def raw(self):
        return re.sub(rb"(?m)^\.", b"", self.wire)


class NextHop:
    """Refuses recipients named refused@ or later@. `verdict(raw)` gives the reply to DATA, or None to hang up."""

    def __init__(self, port=0, tls=None):
        self.port = port
        self.tls = tls
        self.extensions = EXTENSIONS
        self.verdict = lambda raw: b"250 2.0.0 queued as 42"
        self.deliveries = []
        self.connections = 0
        self._sockets = set()
        self._server = None

    @property
    def address(self):
        return f"127.0.0.1:{self.port}"

    def start(self):
        self._server = _Server(("127.0.0.1", self.port), lambda client, *_: self._serve(client))
        self.port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None
        self.hang_up()

    def hang_up(self):
        for client in list(self._sockets):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def _serve(self, client):
        self.connections += 1
        self._sockets.add(client)
        with suppress(OSError):
            client.sendall(b"220 next.example.org ESMTP\r\n")
            if self._converse(client, encrypted=False):
                with self.tls.wrap_socket(client, server_side=True) as secured:
                    self._converse(secured, encrypted=True)
        self._sockets.discard(client)

    def _converse(self, client, encrypted):
        """True if the client asks for TLS."""
        delivery = Delivery(encrypted=encrypted)
        with client.makefile("rb") as lines:
            for line in lines:
                verb, reply = line[:4].upper(), b"250 2.0.0 Ok"
                if verb == b"QUIT":
                    client.sendall(b"221 Bye\r\n")
                    break
                if verb == b"STAR":
                    client.sendall(b"220 Go ahead\r\n")
                    return True
                if verb == b"EHLO":
                    offered = ["next.example.org", *self.extensions, *(["STARTTLS"] if self.tls else [])]
                    reply = "".join(f"250-{each}\r\n" for each in offered).encode() + b"250 HELP"
                elif b"<refused@" in line:
                    reply = b"550-5.1.1 No such user\r\n550 5.1.1 here"
                elif b"<later@" in line:
                    reply = b"450 4.2.0 Greylisted"
                elif verb == b"DATA":
                    client.sendall(b"354 Go ahead\r\n")
                    reply = self._data(lines, delivery)
                    if reply is None:
                        break
                    delivery = Delivery(encrypted=encrypted)
                else:
                    delivery.commands.append(line.rstrip(b"\r\n"))
                client.sendall(reply + b"\r\n")
        return False

    def _data(self, lines, delivery):
        received = []
        for line in lines:
            if line == b".\r\n":
                delivery.wire = b"".join(received)
                reply = self.verdict(delivery.raw)
                if reply and reply.startswith(b"2"):
                    self.deliveries.append(delivery)
                return reply
            received.append(line)
        return None


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128
