"""The real server in Chromium, which can reach loopback only."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from danraku.knowledge import reads, review
from danraku.knowledge.store import Store
from tests.knowledge.mails import id_of, ingest, mail
from tests.requirements import program
from tests.web.serving import EXAMPLES, entry_about, serving

MARKUP = "</script></title><script>document.title='ran'</script><img src=/ran onerror=alert(1)>\"'><b>{{ 7*7 }}</b>"
HOSTILE = mail(
    "hostile",
    f"My widget page shows an error with this markup:\n\n{MARKUP}\n\nHow can I make the widget work?",
    subject=f"widget {MARKUP}",
    headers="Archived-At: <javascript:alert(1)>\n",
)
HTML_REPLY = mail(
    "html",
    "<html><style>body{display:none}</style><script>document.title='ran'</script><iframe src=/ran></iframe>"
    "<p>You need to escape the widget as &lt;b&gt;text&lt;/b&gt;.<img src=/ran><a href='javascript:alert(1)'>a</a></p>",
    by="bob",
    hour=1,
    to="hostile",
).replace(b"text/plain", b"text/html")

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def store(archive, tmp_path_factory):
    with Store(shutil.copy(archive, tmp_path_factory.mktemp("browser") / "kb.db")) as opened:
        ingest(opened, HOSTILE, HTML_REPLY)
        yield opened


@pytest.fixture(scope="module")
def url(store):
    with serving(store.path) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    offline = [
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=offline)


@pytest.fixture
def page(browser, url):
    """No script may fail, no policy be broken, and nothing be loaded from elsewhere."""
    problems = []
    with browser.new_context(base_url=url, locale="en") as context:
        opened = context.new_page()
        opened.on("console", lambda message: problems.append(message.text))
        opened.on("pageerror", problems.append)
        opened.on("request", lambda request: request.url.startswith(url) or problems.append(request.url))
        yield opened
    assert problems == []


def test_search_marks_the_words_and_leads_to_the_answer(page):
    page.goto("/")
    page.get_by_role("searchbox").fill("ｌｄａｐでログインできない")
    page.keyboard.press("Enter")
    first = page.locator("#results li").first
    expect(first.locator("mark").first).to_have_text("LDAP")
    first.get_by_role("link").click()
    expect(page.locator(".answer").first).to_contain_text("ca_file")
    page.get_by_role("link", name="日本語").click()
    expect(page.locator(".answer .chosen").first).to_have_text("ベストアンサー")


def test_review_by_keyboard_confirms_flips_undoes_and_skips(page, store):
    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    def model_joins(doubt):
        return next(each["joined"] for each in reads.message(store, doubt.id)["breaks"] if each["line"] == doubt.line)

    def decided(doubt):
        return review.decisions(store, doubt.id).lines.joined.get(doubt.line)

    page.goto("/review?kind=break")
    for key in "yn":
        (doubt,) = review.doubts(store, "break", limit=1)
        joined = model_joins(doubt)
        press(key)
        assert decided(doubt) == (joined == (key == "y"))
    press("u")
    assert decided(doubt) is None
    press("s")
    following = review.doubts(store, "break", limit=2)[1]
    press("y")
    assert (decided(doubt), decided(following) is not None) == (None, True)

    (doubt,) = review.doubts(store, "best_answer", limit=1)
    last = reads.entry(store, doubt.id)["answers"][-1]["id"]
    page.goto("/review?kind=best_answer")
    press(str(page.locator("article button").count()))
    assert review.decisions(store, doubt.id).best_answer == last

    (doubt,) = review.doubts(store, "duplicate", limit=1)
    page.goto("/review?kind=duplicate")
    press("n")
    assert doubt.earlier not in reads.entry(store, doubt.id)["duplicate_of_ids"]


def test_zones_change_by_mouse_and_by_keyboard(page, store):
    id = entry_about(store, "2GB")["id"]
    page.goto(f"/message/{id}")
    expect(page.locator(".zones")).to_be_hidden()
    page.locator("label:has(#line-3)").click()
    page.locator("label:has(#line-6)").click(modifiers=["Shift"])
    page.get_by_role("button", name="footer").click()
    expect(page.locator("#after")).not_to_contain_text("動画の素材")
    expect(page.locator("#line-3")).to_be_focused()
    page.wait_for_load_state()
    for key in ("ArrowDown", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#after")).to_contain_text("動画の素材")
    assert review.decisions(store, id).lines.zones == {3: "footer", 5: "prose", 6: "footer"}


def test_a_mail_full_of_html_is_only_ever_text(page):
    id = id_of(HOSTILE)

    def check(text):
        expect(page.locator("main")).to_contain_text(text)
        assert page.locator("main :is(script, style, img, iframe, b, [href^=javascript])").count() == 0
        assert page.title().endswith(" · danraku")

    for path in ("/?q=widget+script", "/questions", f"/entry/{id}", f"/thread/{id}", f"/message/{id}"):
        page.goto(path)
        check("<script>document.title='ran'</script>")
    page.goto(f"/message/{id_of(HTML_REPLY)}")
    check("<b>text</b>")
    page.goto("/paste")
    page.get_by_role("textbox").fill(HOSTILE.decode())
    page.get_by_role("button", name="Merge paragraphs").click()
    check(MARKUP)


def test_a_dropped_file_is_shown_merged(page):
    page.goto("/paste")
    files = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], 'a.eml')); return data }",
        (EXAMPLES / "question.eml").read_text(),
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})
    expect(page.locator("#after")).to_contain_text("途中で止まるようになりました。")


def test_every_page_fits_a_phone(page, store):
    id = entry_about(store, "2GB")["id"]
    page.set_viewport_size({"width": 320, "height": 640})
    paths = ["/", "/?q=413", "/questions", "/review?kind=break", "/review?kind=best_answer", "/paste", "/overview"]
    for path in [*paths, *(f"/{kind}/{id}" for kind in ("entry", "thread", "message"))]:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path


def test_a_page_of_another_origin_can_neither_read_nor_correct(browser, url, store, tmp_path):
    id = entry_about(store, "HEIC")["id"]
    form = f"<input name=id value={id}><input name=change value=best_answer::none><button>Go</button>"
    (tmp_path / "index.html").write_text(f"<form method=post action={url}/correct>{form}</form>")
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other,
        browser.new_context() as context,
    ):
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        assert page.evaluate("url => fetch(url).then(() => 'read', () => 'refused')", f"{url}/api/changes") == "refused"
        page.get_by_role("button").click()
        expect(page.locator("body")).to_contain_text("names another site")
        other.shutdown()
    assert review.decisions(store, id).best_answer is None


def test_a_repeated_statement_is_shown_once_and_unfolds(page, store):
    page.goto(f"/entry/{entry_about(store, 'バックアップを取りたい')['id']}")
    statement = "動かしたままバックアップを取れます"
    assert page.locator("main").inner_text().count(statement) == 1
    page.locator("details.repeat summary").click()
    assert page.locator("main").inner_text().count(statement) == 2
