"""Threads written as (sender, parent's position, body), and what the reader makes of them."""

from danraku.knowledge.dialogue import read_thread
from danraku.knowledge.posts import build_threads
from tests.knowledge.mails import mail, records_of

PRINTING = "The printer stops after the first page of every document.\nHow can I print all of the pages?"
DUPLEX = "You need to turn off the duplex option in the driver settings."
FIRMWARE = "Try updating the firmware. You can download it from the maker's site."
SCANNING = "スキャンした書類が横向きに保存されてしまいます。\n縦向きで保存するにはどうすればよいでしょうか。"
ROTATE = "読み取り設定の「原稿の向き」を自動にしてみてください。"
DRIVER = "ドライバが古いのが原因です。最新版に入れ替えれば直ります。"


def mails_of(*posts, subject="Printing", name="m"):
    """A sender is a word, or a whole From field. A fourth item holds more header fields."""
    raws = []
    for position, (sender, parent, body, *headers) in enumerate(posts):
        raw = mail(
            f"{name}{position}",
            body,
            by="x" if "<" in sender else sender,
            hour=position,
            to=() if parent is None else f"{name}{parent}",
            subject=subject if parent is None else f"Re: {subject}",
            headers="".join(headers),
        )
        raws.append(raw.replace(b"X <x@example.org>", sender.encode()))
    return raws


def thread(*posts, **options):
    (only,) = build_threads(records_of(*mails_of(*posts, **options)))
    return only


def read(*posts, **options):
    return read_thread(thread(*posts, **options))


def entry(*posts, **options):
    (only,) = read(*posts, **options).questions
    return only


def verdicts(question):
    return {answer.post: answer.confirmation for answer in question.answers}
