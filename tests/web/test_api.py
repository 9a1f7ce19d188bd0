import json

import pytest
from jsonschema import Draft202012Validator

from danraku.knowledge import changes, reads
from danraku.knowledge.store import Store
from tests.cli.running import run
from tests.knowledge.mails import ANSWER, QUESTION, apply, id_of, ingest, mail
from tests.postgres import db, postgres, postgres_url  # noqa: F401
from tests.web.serving import EXAMPLES, client_of, entry_about


def test_ask_answers_as_the_command_does(client, store):
    questions = ["ZIP のファイル名が文字化けする", "413", "proxy password", "南極のペンギン"]
    printed = run("ask", "--db", store.path, "--format", "jsonl", stdin="\n".join(questions).encode()).stdout
    answers = [client.get("/api/ask", params={"q": question}).json() for question in questions]
    assert answers == list(map(json.loads, printed.splitlines()))
    assert [bool(answer["hits"]) for answer in answers] == [True, True, True, False]


def test_ask_filters(client):
    def hits(**parameters):
        return [hit["date"][:7] for hit in client.get("/api/ask", params={"q": "413", **parameters}).json()["hits"]]

    assert (len(hits()), len(hits(limit=1))) == (3, 1)
    assert hits(after="2025-05-01", before="2025-06-01") == ["2025-05"]
    assert hits(list="kurabako-users.lists.example.org") == hits(status="open") == []


def test_a_thread_comes_in_pages_by_any_of_its_names(client, store):
    messages = reads.thread(store, entry_about(store, "2GB")["id"])
    first = client.get(f"/api/thread/{messages[2]['id']}?limit=4").json()
    rest = client.get(f"/api/thread/<{messages[-1]['message_id']}>?offset=4").json()
    assert (first["messages"] + rest["messages"], first["more"], rest["more"]) == (messages, True, False)


@pytest.mark.parametrize("kind", ["messages", "qa", "chunks"])
def test_following_the_cursor_gives_a_copy_of_the_export(client, store, kind):
    copy, parameters = {}, {"kind": kind, "limit": 7}
    export = {"messages": changes.messages, "qa": changes.entries, "chunks": changes.chunks}[kind]
    for new in (QUESTION, ANSWER):
        ingest(store, new)
        while (page := client.get("/api/changes", params=parameters).json())["changes"]:
            apply(page["changes"], copy)
            parameters["since"] = page["cursor"]
        assert (page["cursor"], page["more"]) == (parameters["since"], False)
        assert copy == json.loads(json.dumps(apply(export(store))))


def test_answers_fit_the_openapi_document(client, store):
    document, id = client.get("/openapi.json").json(), entry_about(store, "2GB")["id"]
    for path, operations in document["paths"].items():
        ((method, operation),) = operations.items()
        mail = (EXAMPLES / "question.eml").read_bytes() if method == "post" else None
        answer = client.request(method, path.format(id=id), params={"q": "413"}, content=mail)
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        Draft202012Validator({**schema, "components": document["components"]}).validate(answer.json())
    assert len(document["paths"]) == 5


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/api/ask", 422, "q: Field required"),
        ("/api/ask?q=a&before=0001-01-01", 422, "before"),
        ("/api/ask?q=a&limit=0", 422, "limit"),
        ("/api/ask?q=a&status=closed", 422, "status"),
        ("/api/ask?q=a&after=yesterday", 422, "after"),
        ("/api/changes?since=99999999999999999999999", 400, "export from the start"),
        ("/api/changes?kind=messages&status=open", 400, "a message has none"),
        ("/api/thread/%00%ff", 404, "no message has the id"),
        ("/api/entry/0", 404, "no entry has the id 0"),
        ("/api/normalize", 405, "Method Not Allowed"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_names_its_cause(client, path, status, cause):
    answer = client.get(path)
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)


def test_every_page_works_on_each_database_when_it_is_empty_and_with_bare_mail(db):  # noqa: F811
    bare = mail(None, subject="", hour=None, list_id=None)
    pages = ["/", "/?q=print", "/?q=%00%22*'", "/questions", "/faq", "/review", "/overview", "/api/changes"]
    with Store(db, create=True) as store:
        client = client_of(store)
        assert {client.get(path).status_code for path in pages} == {200}
        ingest(store, QUESTION, ANSWER, bare, mail("empty", ""))
        pages += [f"/{page}/{id_of(raw)}" for page in ("entry", "thread", "message") for raw in (QUESTION, bare)]
        assert {client.get(path).status_code for path in [*pages, f"/message/{id_of(mail('empty', ''))}"]} == {200}
