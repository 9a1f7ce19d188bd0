"""A private PostgreSQL cluster for tests, on a Unix socket in a temporary folder. It works as root too.

Import the fixtures into a conftest.py: `postgres` is the server, `postgres_url` a new empty database in it, and
`db` gives a test one SQLite path and then one such URL.
"""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import psycopg
import pytest

from tests.requirements import require


@cache
def programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), key=lambda path: float(path.parts[-3]))
    found = debian[-1] if debian else shutil.which("pg_ctl")
    return found and Path(found).parent


class Cluster:
    def __init__(self, *, durable=False):
        """Without `durable` it does not sync, which only a power cut would show."""
        self.folder = Path(tempfile.mkdtemp(prefix="danraku-pg-"))
        self.data = self.folder / "data"
        self._options = f"-k {self.folder} -c listen_addresses='' -c fsync={'on' if durable else 'off'}"
        self._numbers = itertools.count()
        self._user = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self._run("initdb", "--username=danraku", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if (self.data / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "--options", self._options)

    def stop(self):
        """As in a crash: the next start recovers from the log."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def restart(self):
        self.stop()
        self.start()

    def url(self, database):
        return f"postgresql://danraku@/{database}?host={self.folder}"

    def new_database(self, options=""):
        name = f"test{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def drop_database(self, url):
        """Files that never reached the disk are far quicker to delete."""
        self._execute(f"DROP DATABASE {psycopg.conninfo.conninfo_to_dict(url)['dbname']} WITH (FORCE)")

    def _execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [programs() / program, "--pgdata", self.data, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **self._user)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="session")
def postgres():
    require(programs(), "PostgreSQL (apt install postgresql)")
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def postgres_url(postgres):
    url = postgres.new_database()
    yield url
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request, tmp_path):
    return str(tmp_path / "kb.db") if request.param == "sqlite" else request.getfixturevalue("postgres_url")
