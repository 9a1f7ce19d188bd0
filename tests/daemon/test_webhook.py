import base64
import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from danraku.mail.parse import parse_message
from tests.daemon.harness import Daemon, danraku, list_mail, wait_for

KEY = b"0123456789abcdef0123456789abcdef"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = self.rfile.read(int(self.headers["Content-Length"])), self.server.status
        self.server.requests.append((status, self.path, self.headers, body))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.requests, server.status = [], 204
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def test_signed_events_arrive_through_failures_and_restarts(tmp_path, receiver):
    def events():
        taken = [json.loads(body) for status, _, _, body in receiver.requests if status == 204]
        return [(event["type"], event["data"]["id"]) for event in taken]

    first, second = (parse_message(list_mail(name)).id for name in ("first", "second"))
    url, secret = f"http://127.0.0.1:{receiver.server_port}/hook?token=t0p", f"whsec_{base64.b64encode(KEY).decode()}"
    with Daemon(tmp_path, "smtp", webhook=url, webhook_secret=secret) as daemon:
        daemon.send(list_mail("first"))
        wait_for(lambda: daemon.metric("danraku_done_total", job="webhook") == 1)
        receiver.status = 307
        daemon.send(list_mail("second"))
        wait_for(lambda: len(receiver.requests) >= 3)
        assert daemon.health() == (503, [f"webhook: 127.0.0.1:{receiver.server_port} answered 307 to message {second}"])
        daemon.kill(workers_too=True)
        receiver.status = 204
        daemon.start()
        wait_for(lambda: len(events()) == 2)
        assert danraku("forget", first, "--db", daemon.db).returncode == 0
        wait_for(lambda: len(events()) == 3)
    assert events() == [("message.stored", first), ("message.stored", second), ("message.deleted", first)]
    assert len({headers["webhook-id"] for _, _, headers, _ in receiver.requests}) == 3
    for _, path, headers, body in receiver.requests:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        assert headers["webhook-signature"] == "v1," + base64.b64encode(hmac.digest(KEY, signed, "sha256")).decode()
        assert path == "/hook?token=t0p"
    assert "t0p" not in daemon.log
