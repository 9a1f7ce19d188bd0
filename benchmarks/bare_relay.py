"""The yardstick for the daemon: aiosmtpd passing mail to aiosmtplib over reused connections, and nothing else."""

import asyncio
import sys

import aiosmtplib
from aiosmtpd.smtp import SMTP, Envelope, Session


class Relay:
    def __init__(self, port: int) -> None:
        self._port = port
        self._idle: list[aiosmtplib.SMTP] = []

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        client = self._idle.pop() if self._idle else aiosmtplib.SMTP(hostname="127.0.0.1", port=self._port)
        if not client.is_connected:
            await client.connect(local_hostname="relay.example.org")
        await client.sendmail(envelope.mail_from or "", envelope.rcpt_tos, envelope.content or b"")
        self._idle.append(client)
        return "250 Ok"


async def main(port: int, next_port: int) -> None:
    relay = Relay(next_port)
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: SMTP(relay, hostname="relay.example.org"), "127.0.0.1", port)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
