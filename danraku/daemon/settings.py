"""The daemon's settings: a TOML file, with the command line's options over it. docs/settings.md describes each.

Every fault is a ConfigError that names the setting. No error repeats a value, which might be a password.
"""

import base64
import binascii
import difflib
import grp
import os
import re
import socket
import ssl
import tomllib
from collections.abc import Mapping
from hashlib import sha256
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    IPvAnyNetwork,
    PlainValidator,
    ValidationError,
    field_validator,
    model_validator,
)

from danraku.daemon.address import Address
from danraku.daemon.edit import Mode
from danraku.errors import ConfigError
from danraku.filters.methods import DEFAULT_THRESHOLD, Method
from danraku.mail.folders import is_maildir
from danraku.parallel import default_jobs

LISTENERS = ("smtp", "lmtp", "milter", "monitor")
_SHORTEST_SECRET = 16
_PASSWORD = re.compile(r":[^/]*(?=@)|[?&]password=[^&]*")

Endpoint = Annotated[Address, PlainValidator(lambda value: Address.parse(str(value)))]
Place = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Seconds = Annotated[float, Field(gt=0, le=86400, strict=True)]
Count = Annotated[int, Field(gt=0, strict=True)]
Text = Annotated[str, Field(min_length=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    db: Text
    spool: Place | None = None
    max_spool_size: Count = 2**30

    smtp: Endpoint | None = None
    lmtp: Endpoint | None = None
    milter: Endpoint | None = None
    watch: tuple[Place, ...] = ()
    watch_interval: Seconds = 30
    allow_networks: tuple[IPvAnyNetwork, ...] = ()
    socket_group: Text | None = None
    hostname: str = Field(default_factory=socket.gethostname, pattern=r"^[!-~]+$")
    tls_certificate: Place | None = None
    tls_key: Place | None = None
    max_size: Count = 2**28
    max_connections: Count = 1000
    client_timeout: Seconds = 300

    next_hop: Endpoint | None = None
    next_hop_tls: bool = False
    next_hop_ca: Place | None = None
    next_hop_timeout: Seconds = 90
    lists: tuple[Text, ...] = ()
    mode: Mode = "tag"
    rewrite_dkim_signed: bool = False
    deadline: Seconds = 10

    method: Method = "default"
    threshold: float = Field(DEFAULT_THRESHOLD, ge=0, le=1)
    model: Place | None = None
    workers: Count = Field(default_factory=lambda: min(4, max(1, default_jobs() - 1)))
    worker_timeout: Seconds = 120

    outbox: Place | None = None
    webhook: str | None = None
    webhook_secret: str | None = None

    monitor: Endpoint | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    stop_timeout: Seconds = 20

    @property
    def is_in_mail_path(self) -> bool:
        return bool(self.next_hop or self.milter)

    @property
    def db_file(self) -> Path | None:
        """None on PostgreSQL."""
        return None if "://" in self.db else Path(self.db).expanduser().absolute()

    @property
    def spool_folder(self) -> Path:
        """Beside a SQLite file. For PostgreSQL, in the user's state folder, under a name that a new password keeps."""
        if self.spool:
            return self.spool
        if self.db_file:
            return Path(f"{self.db_file}.spool")
        state = os.environ.get("STATE_DIRECTORY", "").partition(":")[0]
        home = Path(state or Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "danraku"))
        database = _PASSWORD.sub("", self.db.partition("://")[2])
        return home / f"spool-{sha256(database.encode()).hexdigest()[:16]}"

    @property
    def webhook_key(self) -> bytes:
        return _secret_bytes(self.webhook_secret or "")

    @field_validator("webhook")
    @classmethod
    def _check_webhook(cls, url: str) -> str:
        parts = urlsplit(url)
        plain = url.isascii() and url.isprintable() and " " not in url
        if (
            parts.scheme not in ("http", "https")
            or not parts.hostname
            or parts.username
            or parts.port == 0
            or not plain
        ):
            raise ValueError("must be an http or https URL in ASCII, with no user name")
        return url

    @field_validator("webhook_secret")
    @classmethod
    def _check_secret(cls, secret: str) -> str:
        if len(_secret_bytes(secret)) < _SHORTEST_SECRET:
            raise ValueError(f"needs at least {_SHORTEST_SECRET} bytes; `openssl rand -hex 32` makes one")
        return secret

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not (self.smtp or self.lmtp or self.milter or self.watch):
            raise ValueError("no mail can come in: give smtp, lmtp, milter or watch")
        if self.next_hop and not (self.smtp or self.lmtp):
            raise ValueError("next_hop needs smtp or lmtp")
        if self.next_hop and self.next_hop in (self.smtp, self.lmtp):
            raise ValueError("next_hop is this daemon's own address")
        if self.is_in_mail_path and not self.lists:
            raise ValueError("other people's mail passes a next hop or a milter: name the lists to store with --list")
        if self.webhook and not self.webhook_secret:
            raise ValueError("webhook needs webhook_secret")
        if self.tls_key and not self.tls_certificate:
            raise ValueError("tls_key needs tls_certificate")
        if self.next_hop_ca and not self.next_hop_tls:
            raise ValueError("next_hop_ca needs next_hop_tls = true")
        for name in LISTENERS:
            address = getattr(self, name)
            if address and address.host and not self.allow_networks and not _is_loopback(name, address.host):
                raise ValueError(
                    f"{name}: {address} is not a loopback address, so allow_networks must name the clients"
                )
        return self

    def server_tls(self) -> ssl.SSLContext | None:
        if not self.tls_certificate:
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.tls_certificate, self.tls_key, password="")
        except OSError as error:
            raise ConfigError(f"tls_certificate: cannot load {self.tls_certificate} and its key: {error}") from error
        return context

    def client_tls(self) -> ssl.SSLContext | None:
        try:
            return ssl.create_default_context(cafile=self.next_hop_ca) if self.next_hop_tls else None
        except OSError as error:
            raise ConfigError(f"next_hop_ca: cannot load {self.next_hop_ca}: {error}") from error

    def check_surroundings(self) -> None:
        """That the files, folders and group named here exist. Changes nothing."""
        self.server_tls()
        self.client_tls()
        for folder in self.watch:
            if not folder.is_dir():
                raise ConfigError(f"watch: {folder} is not a folder")
            if folder.name in ("new", "cur") and is_maildir(str(folder.parent)):
                raise ConfigError(f"watch: name the Maildir itself, {folder.parent}")
        if self.model and not self.model.is_file():
            raise ConfigError(f"model: {self.model} is not a file")
        for name, place in (("outbox", self.outbox), ("spool", self.spool)):
            if place and place.exists() and not place.is_dir():
                raise ConfigError(f"{name}: {place} is not a folder")
        if self.socket_group:
            try:
                grp.getgrnam(self.socket_group)
            except KeyError:
                raise ConfigError(f"socket_group: there is no group {self.socket_group}") from None


def load_settings(file: Path | None, options: Mapping[str, object]) -> Settings:
    where = f"{file}: " if file else ""
    try:
        values = tomllib.loads(file.read_text("utf-8-sig")) if file else {}
        fallback = {"db": db} if (db := os.environ.get("DANRAKU_DB")) else {}
        settings = Settings.model_validate({**fallback, **values, **options})
        settings.check_surroundings()
    except ValidationError as error:
        raise ConfigError(where + "; ".join(map(_explain, error.errors()))) from None
    except OSError as error:
        raise ConfigError(f"{error.filename}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{where}not UTF-8 text, as TOML must be") from None
    except (ValueError, ConfigError) as error:
        raise ConfigError(f"{where}{error}") from None
    return settings


def _explain(fault: Mapping[str, Any]) -> str:
    text = fault["msg"].removeprefix("Value error, ")
    if not fault["loc"]:
        return str(text)
    name = fault["loc"][0]
    match fault["type"]:
        case "extra_forbidden":
            alike = difflib.get_close_matches(name, Settings.model_fields, 1)
            return f"unknown setting {name!r}" + "".join(f" (did you mean {each!r}?)" for each in alike)
        case "missing":
            return f"{name} is required"
        case "tuple_type":
            return f'{name} must be a list, such as ["a", "b"]'
    return f"{name}: {text}"


def _is_loopback(setting: str, host: str) -> bool:
    try:
        return all(ip_address(found[4][0]).is_loopback for found in socket.getaddrinfo(host, None))
    except OSError as error:
        raise ValueError(f"{setting}: cannot resolve {host}: {error.strerror}") from None


def _secret_bytes(secret: str) -> bytes:
    """Standard Webhooks writes a key as `whsec_` and base64. Any other text is the key itself."""
    try:
        return base64.b64decode(secret.removeprefix("whsec_")) if secret.startswith("whsec_") else secret.encode()
    except binascii.Error:
        raise ValueError("what follows whsec_ must be base64") from None
