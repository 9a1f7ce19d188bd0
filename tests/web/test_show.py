import base64
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.filters import display
from danraku.knowledge import reads
from danraku.knowledge.earlier_answers import earlier_answers
from danraku.terminal import printable
from tests.cli.running import run
from tests.knowledge.mails import mail, normalizer, records_of
from tests.web.serving import EXAMPLES, entry_about

MARKER = "\x1b]9;12315415079760388276\x07"
SPLIT = "先週から、夜間のバックアップが途中で止まります。\n\nそのため、毎朝手動でやり直しています。\n"
MERGED = SPLIT.replace("\n\n", "\n")
HISTORY = "\nOn 2025/04/07 10:12, 森下 葵 wrote:\n" + "> 前のメールの文です。\n" * 6
WEEDED = "Date: Mon, 07 Apr 2025 10:12:00 +0900\nFrom: 森下 <a@example.jp>\nSubject: Re: 長い\n\t件名\n\n"


def shown(pieces, **options):
    return display.displayed(pieces, normalizer().records([x.message for x in pieces if x.message]), **options)


def test_a_raw_mail_is_decoded_merged_and_folded():
    head = b"Subject: Re: x\nContent-Type: text/plain; charset=iso-2022-jp\nContent-Transfer-Encoding: base64\n\n"
    pieces = display.pieces_of(head + base64.encodebytes((SPLIT + HISTORY).encode("iso2022_jp")))
    assert shown(pieces) == f"Subject: Re: x\n\n{MERGED}\nOn 2025/04/07 10:12, 森下 葵 wrote:\n> [… 引用 6 行]\n"
    assert shown(pieces, fold=False).endswith(MERGED + HISTORY)


@pytest.mark.parametrize("encoding", ["base64", "quoted-printable"])
def test_decoded_text_is_not_decoded_again(encoding):
    head = f"From: a@example.jp\nContent-Type: text/plain; charset=euc-jp\nContent-Transfer-Encoding: {encoding}\n\n"
    assert shown(display.pieces_of((head + SPLIT).encode())) == head + MERGED


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Re: x", HISTORY + "\nその設定は管理画面から変更できます。\n"),
        ("Re: x", HISTORY),
        ("Fwd: x", "参考までに、届いたメールを送ります。\n" + HISTORY),
        ("x", "See this.\n\n---------- Forwarded message ---------\nFrom: a@example.jp\nSubject: x\n\n" + SPLIT * 3),
    ],
)
def test_quotes_that_matter_stay(subject, body):
    text = shown(display.pieces_of(mail("m", body, subject=subject)))
    assert "".join(text.split()).endswith("".join(body.split()))


def test_neomutt_keeps_its_header_markers_and_attachments():
    first = f"{MARKER}[-- Attachment #1 --]\n{MARKER}[-- Type: text/plain --]\nContent-Type: text/plain\n\n"
    rest = f"\n{MARKER}[-- Attachment #2: a.txt --]\n\n{SPLIT}{HISTORY}"
    given = WEEDED + first + SPLIT + rest
    assert shown(display.neomutt_pieces(given)) == WEEDED + first + MERGED + rest
    assert shown(display.pieces_of(given.encode())) == (WEEDED + first + MERGED + rest).replace(MARKER, "")


LINES = st.sampled_from(
    ["", "", "設定を変えました。", "How?", "> 引用", "-- ", "From: x", "\x1b[2J", "a\x9b1m\r", MARKER]
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["", WEEDED, "Subject: =?utf-8?q?=1B]0;x=07?=\n\n"]), st.lists(LINES, max_size=12))
def test_no_word_is_lost_and_no_control_character_passes(header, lines):
    text = shown(display.pieces_of((header + "\n".join(lines)).encode()), fold=False)
    assert text == printable(text)
    assert all(text.count(words) == lines.count(words) for words in ("設定を変えました。", "How?", "> 引用"))


def test_the_mail_is_shown_whatever_fails(tmp_path):
    result = run("show", "--model", tmp_path / "none.npz", stdin=(WEEDED + SPLIT).encode())
    assert (result.returncode, result.stdout.decode()) == (0, WEEDED + SPLIT)
    assert b"none.npz" in result.stderr
    result = run("show", "--client", "neomutt", "--db", tmp_path / "none.db", stdin=(WEEDED + SPLIT).encode())
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout.decode().startswith(f"{WEEDED}{MERGED}\n[danraku: no earlier answers: ")
    huge = mail("m", "line\x1b\n" * 250_000)
    result = run("show", stdin=huge)
    assert (result.stdout, b"200,000 lines" in result.stderr) == (huge.replace(b"\x1b", "\ufffd".encode()), True)


def test_without_a_database_nothing_heavy_is_imported():
    command = [sys.executable, "-X", "importtime", "-m", "danraku", "show", EXAMPLES / "question.eml"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imported
    assert not [name for name in ("sqlalchemy", "pydantic", "sklearn", "scipy", "asyncio") if name in imported]


def test_a_question_gets_the_answers_to_others_like_it(store):
    asked = entry_about(store, "413 で失敗")
    result = run("show", "--db", store.path, stdin=reads.raw_mail(store, asked["id"]))
    added = result.stdout.decode().partition("[danraku: 似た質問への回答]")[2]
    assert ("client_max_body_size" in added, "413 で失敗" in added, "LDAP" in added) == (True, False, False)


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Re: アップロードできない", "nginx の client_max_body_size を大きくしてください。"),
        ("Kurabako 3.4.0 をリリースしました", "本日リリースしましたのでお知らせします。アップロードが速くなりました。"),
        ("カレーの作り方", "玉ねぎはどのくらい炒めればよいのでしょうか。教えてください。"),
        (
            "カレンダーを印刷できない",
            "予定表を印刷しようとすると、白紙になってしまいます。どこを設定すればよいでしょうか。",
        ),
    ],
)
def test_other_mail_gets_no_answers(store, subject, body):
    assert earlier_answers(store, *records_of(mail("m", body, subject=subject))) == []
