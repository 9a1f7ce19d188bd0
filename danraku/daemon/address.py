"""Where to listen or connect: `HOST:PORT`, `[IPv6]:PORT` or `unix:PATH`."""

import re
from dataclasses import dataclass

_HOST_AND_PORT = re.compile(r"(?:inet:)?(?:\[([^\]\s]+)\]|([^\s:\[\]]+)):(\d{1,5})", re.ASCII)
_LAST_PORT = 65535


@dataclass(frozen=True, slots=True)
class Address:
    host: str | None = None
    port: int | None = None
    path: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Postfix's spellings `inet:HOST:PORT` and `[HOST]:PORT` are understood too. Raises ValueError."""
        if text.startswith(("unix:", "/", "./")) and (path := text.removeprefix("unix:")):
            return cls(path=path)
        match = _HOST_AND_PORT.fullmatch(text)
        if not match or int(match[3]) > _LAST_PORT:
            raise ValueError(f"{text!r} is neither HOST:PORT nor unix:PATH")
        return cls(host=match[1] or match[2], port=int(match[3]))

    def __str__(self) -> str:
        if self.host is None:
            return f"unix:{self.path}"
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
