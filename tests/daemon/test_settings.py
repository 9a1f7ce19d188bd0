import re
import tomllib

import pytest
from prometheus_client import generate_latest

from danraku.daemon import metrics  # noqa: F401
from danraku.daemon.address import Address
from danraku.daemon.settings import Settings, load_settings
from danraku.errors import ConfigError
from tests.daemon.harness import ROOT, danraku

SINK = 'db = "kb.db"\nsmtp = "127.0.0.1:10025"\n'


def load(tmp_path, text, **options):
    file = tmp_path / "danraku.toml"
    file.write_text(text)
    return load_settings(file, options)


def test_every_setting_is_documented_with_its_default():
    rows = dict(re.findall(r"(?m)^\| `(\w+)` \| (.*?) ?\|", (ROOT / "docs/settings.md").read_text()))
    assert rows.keys() == Settings.model_fields.keys()
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, str | int | float):
            assert tomllib.loads(f"value = {rows[name].strip('`')}")["value"] == field.default, name


def test_every_metric_is_documented():
    exported = {
        name
        for name in re.findall(r"(?m)^# TYPE (danraku_\w+)", generate_latest().decode())
        if not name.endswith("_created")
    }
    assert set(re.findall(r"(?m)^\| `(danraku_\w+)", (ROOT / "docs/daemon.md").read_text())) == exported


def test_the_examples_of_the_docs_are_valid(tmp_path):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.DOTALL)
    examples.append((ROOT / "systemd/danraku.toml").read_text())
    assert len(examples) > 1 and all(load(tmp_path, example).db for example in examples)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (SINK + 'nexthop = "a:1"', "unknown setting 'nexthop' (did you mean 'next_hop'?)"),
        (SINK + "mode = \n", "line 3"),
        (SINK + 'mode = "loud"', "mode: Input should be 'tag'"),
        (SINK + 'lists = "users"', "lists must be a list"),
        (SINK + "lmtp = 24", "lmtp: '24' is neither"),
        (SINK + "workers = true", "workers:"),
        (SINK + 'next_hop = "127.0.0.1:10026"', "name the lists"),
        (SINK + 'milter = "127.0.0.1:10027"', "name the lists"),
        (SINK + 'next_hop = "127.0.0.1:10025"', "own address"),
        (SINK + 'lmtp = "0.0.0.0:24"', "lmtp: 0.0.0.0:24 is not a loopback address"),
        (SINK + 'monitor = "[::]:9000"', "allow_networks"),
        (SINK + 'webhook = "http://127.0.0.1/"', "needs webhook_secret"),
        (SINK + 'webhook = "file:///x"', "http or https"),
        (SINK + 'webhook_secret = "hunter2"', "at least 16 bytes"),
        (SINK + 'watch = ["no-such-folder"]', "no-such-folder is not a folder"),
        (SINK + 'tls_certificate = "no-such.pem"', "no-such.pem"),
        ('db = "kb.db"', "no mail can come in"),
        ('smtp = "127.0.0.1:25"', "db is required"),
    ],
)
def test_a_fault_is_named(tmp_path, text, complaint):
    with pytest.raises(ConfigError, match=re.escape(complaint)) as caught:
        load(tmp_path, text)
    assert "danraku.toml" in str(caught.value) and "hunter2" not in str(caught.value)


def test_options_override_the_file_however_it_was_saved(tmp_path):
    settings = load(tmp_path, "\ufeff" + SINK.replace("\n", "\r\n"), smtp="inet:[::1]:25", lmtp="unix:/run/a")
    assert (settings.db, settings.smtp, settings.lmtp) == ("kb.db", Address("::1", 25), Address(path="/run/a"))


def test_a_postgresql_base_keeps_its_spool_when_its_password_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path))
    urls = [
        "postgresql://kb:old@localhost/one",
        "postgresql://kb:new@localhost/one",
        "postgresql://kb:old@localhost/two",
    ]
    old, new, other = (load(tmp_path, SINK, db=url).spool_folder for url in urls)
    assert old == new != other and old.parent == tmp_path


def test_check_config_reports_and_makes_nothing(tmp_path):
    file = tmp_path / "danraku.toml"
    file.write_text(SINK)
    assert danraku("check-config", file, cwd=tmp_path).stdout.endswith(b"ok\n")
    file.write_text(SINK + "colour = 1")
    done = danraku("check-config", file, cwd=tmp_path)
    assert done.returncode == 78 and b"unknown setting 'colour'" in done.stderr
    assert list(tmp_path.iterdir()) == [file]
