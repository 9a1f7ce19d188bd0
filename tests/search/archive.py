"""Invented threads. The question of the thread `name` has the Message-ID q-name@example.org."""

from danraku.knowledge.search.searcher import Searcher
from tests.knowledge.mails import LIST, mail

JAPANESE = "ja.example.org"


def thread(name, subject, question, *answers, day=0, solved=False, list_id=LIST):
    asked, common = f"q-{name}", {"list_id": list_id}
    mails = [mail(asked, question, by=name, subject=subject, hour=24 * day, **common)]
    common |= {"subject": f"Re: {subject}"}
    for number, answer in enumerate(answers):
        mails.append(mail(f"a{number}-{name}", answer, by=f"helper{number}", to=asked, hour=24 * day + 1, **common))
    if solved:
        mails.append(mail(f"t-{name}", "It works.", by=name, to=(asked, f"a0-{name}"), hour=24 * day + 2, **common))
    return mails


def short(message_id):
    return message_id.removeprefix("q-").removesuffix("@example.org")


def names(entries):
    return [short(entry["message_id"]) for entry in entries]


def found(store, question, *filters, **options):
    return names(Searcher(store).search(question, *filters, **options))


ZIP_NAMES = [
    thread(
        "zip1",
        "ZIP のファイル名が文字化けする",
        "フォルダを ZIP でダウンロードして Windows で展開すると、日本語のファイル名が文字化けします。直りますか。",
        "zip_encoding を cp932 にすると、Windows で展開してもファイル名が文字化けしません。",
        day=10,
        solved=True,
        list_id=JAPANESE,
    ),
    thread(
        "zip2",
        "ZIP を展開するとファイル名が文字化け",
        "ダウンロードした ZIP を Windows で展開すると日本語のファイル名が文字化けしてしまいます。対処法はありますか。",
        "設定の zip_encoding に cp932 を指定してください。",
        day=11,
        list_id=JAPANESE,
    ),
    thread(
        "zip3",
        "Windows で ZIP の日本語ファイル名が文字化けします",
        "ZIP でダウンロードしたフォルダを Windows で展開したところ、日本語のファイル名が文字化けしました。直せますか。",
        day=12,
        list_id=JAPANESE,
    ),
]

_THREADS = [
    thread(
        "server",
        "サーバーが起動しない",
        "更新してからサーバーが起動しません。どこを確認すればよいでしょうか。",
        "ポートが競合していないか確かめてください。",
        list_id=JAPANESE,
    ),
    thread(
        "room",
        "会議室の予約",
        "会議室を毎週くり返して予約するにはどうすればよいですか。",
        "カレンダーで定期的な予定を選んでください。",
        day=1,
        solved=True,
        list_id=JAPANESE,
    ),
    thread(
        "upload",
        "アップロードが遅い",
        "写真のアップロードに時間がかかります。速くできますか。",
        day=2,
        list_id=JAPANESE,
    ),
    thread(
        "backup",
        "バックアップの保存先",
        "バックアップをダウンロードする場所は変えられますか。",
        day=3,
        list_id=JAPANESE,
    ),
    thread(
        "bind",
        "It does not start",
        "The daemon exits at once. What does this mean?\n\n    FATAL: could not bind socket: address already in use",
        "Another process listens on that port. Stop it, or write to bob@example.com for help.",
        day=4,
        solved=True,
    ),
    thread(
        "macro",
        "Name of the current file",
        "My macro calls getFileName and reads settings.ini, but gets an empty string. Why?",
        "Save the document first, because an untitled buffer has no path.",
        day=6,
    ),
    thread("scattered", "Which line?", "How do I get the name of a font? The file has none.", day=7),
    thread("printer", "Printing stops", "My printer stops after the first page. How can I print all pages?", day=8),
    thread("escape", "Colours \x1b[2J in the log", "Why does my log show \x1b]0;owned\x07 and \u202egarbage?", day=9),
    *ZIP_NAMES,
]
ARCHIVE = [raw for each in _THREADS for raw in each]
