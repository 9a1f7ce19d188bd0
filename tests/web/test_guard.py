import socket
from contextlib import closing

import httpx
import pytest

from danraku.errors import ConfigError
from danraku.knowledge import review
from danraku.web.guard import Access
from danraku.web.server import listen
from tests.cli.running import run
from tests.web.serving import TOKEN, client_of, entry_about, serving


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8650", "localhost.:1", "127.0.0.1:8650", "[::1]:8650"])
def test_loopback_names_are_ours(client, host):
    assert client.get("/overview", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["example.org", "localhost.example.org", "127.0.0.1.example.org", "localhost@example.org", "192.0.2.1", ""]
)
def test_another_host_name_gets_nothing(client, host):
    answer = client.get("/api/changes", headers={"Host": host})
    assert (answer.status_code, "Host header" in answer.json()["detail"]) == (421, True)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Origin": "http://localhost:8651"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_site_can_neither_read_nor_correct(client, store, headers):
    id = entry_about(store, "2GB")["id"]
    assert client.get("/api/changes", headers=headers).status_code == 403
    assert client.post("/correct", data={"id": id, "change": "best_answer::none"}, headers=headers).status_code == 403
    assert review.decisions(store, id).best_answer is None


def test_a_link_from_another_site_opens_but_its_form_does_not(client):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/overview", headers=headers).status_code == 200
    assert client.post("/correct", headers=headers).status_code == 403


@pytest.mark.parametrize("path", ["/overview", "/api/changes", "/openapi.json", "/static/page.css", "/nowhere"])
def test_every_address_needs_the_token_and_has_the_policy(store, path):
    client = client_of(store, token=TOKEN)
    for wrong in ("", "Bearer", f"Bearer {TOKEN}x", "Basic ???", f"Basic {TOKEN}", TOKEN, b"Basic \xe9"):
        refused = client.get(path, headers={"Authorization": wrong})
        assert (refused.status_code, refused.headers["WWW-Authenticate"][:5]) == (401, "Basic")
    for answer in (client.get(path, auth=("", TOKEN)), client.get(path, headers={"Authorization": f"Bearer {TOKEN}"})):
        assert answer.status_code == (404 if path == "/nowhere" else 200)
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_read_only_offers_and_takes_no_correction(store):
    client, id = client_of(store, read_only=True), entry_about(store, "2GB")["id"]
    for path in (f"/entry/{id}", f"/message/{id}", f"/thread/{id}"):
        assert "/correct" not in client.get(path).text
    assert client.post("/correct", data={"id": id, "change": "best_answer::none"}).status_code == 403


@pytest.mark.parametrize(
    ("host", "access", "cause"),
    [
        ("0.0.0.0", Access(), "not a loopback address, so a token is needed"),
        ("127.0.0.1", Access(hosts=frozenset(["kb.example.org"])), "--allow-host .* a token is needed"),
        ("127.0.0.1", Access("short"), "at least 16"),
        ("127.0.0.1", Access(""), "at least 16"),
    ],
)
def test_an_open_server_does_not_start(host, access, cause):
    with pytest.raises(ConfigError, match=cause):
        listen(host, 0, access)


def test_a_taken_port_is_named(archive):
    with closing(socket.create_server(("127.0.0.1", 0))) as taken:
        result = run("web", "--db", archive, "--listen", f"127.0.0.1:{taken.getsockname()[1]}")
    assert (result.returncode, b"Address already in use" in result.stderr) == (78, True)


def test_behind_a_proxy_with_a_token_file_saved_on_windows(archive, tmp_path):
    (tmp_path / "token").write_bytes(f"\ufeff{TOKEN}\r\n".encode())
    headers = {"Host": "kb.example.org", "Origin": "https://kb.example.org"}
    with (
        serving(archive, "--token-file", tmp_path / "token", "--allow-host", "KB.example.org") as url,
        httpx.Client(base_url=url, trust_env=False) as client,
    ):
        assert client.get("/overview", headers=headers).status_code == 401
        assert client.get("/overview", headers=headers, auth=("anyone", TOKEN)).status_code == 200
        assert client.get("/overview", headers={"Host": "example.org"}, auth=("", TOKEN)).status_code == 421
