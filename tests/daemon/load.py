"""Clients that send numbered mails as an MTA would, and note which were acknowledged."""

import itertools
import smtplib
import threading
import time
from contextlib import suppress

from tests.daemon.harness import PATIENCE, list_mail, wait_for


class Load:
    """Nothing is sent twice, so a retry cannot hide a lost mail."""

    def __init__(self, *ports, clients=4, pause=0.005, mails=None):
        self.acknowledged = {}
        self._mails = iter(mails) if mails else (list_mail(f"load-{number}") for number in itertools.count())
        self._taking = threading.Lock()
        self._pause = pause
        self._stopping = False
        self._threads = [threading.Thread(target=self._send, args=(port,)) for port in ports * clients]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping = True
        self.finish()

    def finish(self):
        for thread in self._threads:
            thread.join()

    def wait_for_more(self, count=20):
        target = len(self.acknowledged) + count
        wait_for(lambda: len(self.acknowledged) >= target)

    def _send(self, port):
        while not self._stopping:
            with suppress(OSError), smtplib.SMTP("127.0.0.1", port, "client.example.org", PATIENCE) as client:
                while not self._stopping:
                    with self._taking:
                        raw = next(self._mails, None)
                    if raw is None:
                        return
                    client.sendmail("ann@example.org", "reader@example.net", raw)
                    self.acknowledged[raw] = port
                    time.sleep(self._pause)
            time.sleep(0.05)
