import gzip
import io
import os
import sys
import threading
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.errors import DataError, LimitError, MissingInputError
from danraku.mail import limits
from danraku.mail.inputs import RawMail, read_inputs, total_size
from danraku.mail.mbox import split_mbox
from danraku.mail.parse import parse_message
from tests.mail.building import enclosed, mail, mbox, multipart, text

TWO = mbox(mail("一つ目です。\n", Subject="1"), mail("From here.\n", Subject="2"))
FROM_LINE = "From nora@example.org  Tue Jun 10 08:15:42 2025\n"


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return str(path)


def subjects(*paths):
    """And the class of each error."""
    items = read_inputs(map(str, paths))
    return [parse_message(item.data).subject if isinstance(item, RawMail) else type(item) for item in items]


SAVED = {
    "plain": TWO,
    "CRLF": TWO.replace(b"\n", b"\r\n"),
    "CR": TWO.replace(b"\n", b"\r"),
    "BOM": b"\xef\xbb\xbf" + TWO,
    "two files with a BOM, joined": TWO.replace(b"From nora", b"\xef\xbb\xbfFrom nora"),
    "UTF-16": TWO.decode().encode("utf-16"),
    "leading blank lines": b"\n\n" + TWO,
    "no blank line between": TWO.replace(b"\n\nFrom nora", b"\nFrom nora"),
    "escaped": TWO.replace(b"From here", b">From here"),
    "Thunderbird": TWO.replace(b"nora@example.org  ", b"- "),
    "Gmail": TWO.replace(b"08:15:42 2025", b"08:15:42 +0000 2025"),
    "no time": TWO.replace(b"  Tue Jun 10 08:15:42 2025", b""),
    "gzip": gzip.compress(TWO),
    "gzip twice": gzip.compress(gzip.compress(TWO)),
    "gzip in two members": gzip.compress(TWO[:99]) + gzip.compress(TWO[99:]) + b"\0\0",
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_an_mbox_however_it_was_saved(tmp_path, data):
    path = write(tmp_path / "box", data)
    mails = list(read_inputs([path]))
    assert [parse_message(each.data).body for each in mails] == ["一つ目です。\n", "From here.\n"]
    assert [each.source for each in mails] == [f"{path}, message 1", f"{path}, message 2"]
    assert sum(each.consumed for each in mails) == total_size([path]) == len(data)


@pytest.mark.parametrize(
    "raw",
    [
        mail("\nFrom 10:30 to 12:00\nPlace: room 1\nDate: Tuesday\n"),
        mail("\nFrom Tokyo\nTo: Osaka\nDate: Tuesday\n"),
        mail(f"The separator is\n{FROM_LINE}as you see.\n"),
        mail(f"\nFrom {'a' * 40} Mon Sep 17 00:00:00 2001\nFrom: a@example.org\nSubject: [PATCH] a\n"),
        multipart(text("a"), enclosed(FROM_LINE.encode() + mail())),
    ],
)
def test_from_lines_that_separate_nothing(raw):
    assert list(split_mbox(iter([mbox(raw, raw)]))) == [raw, raw]


def test_a_file_of_patches_is_split():
    assert len(list(split_mbox(iter([(b"From %b Mon Sep 17 00:00:00 2001\n" % (b"a" * 40) + mail()) * 2])))) == 2


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from(["\n", FROM_LINE, ">From a\n", "To: a\n", "x" * 3000 + "\n"])), min_size=1, max_size=5
    ),
    st.integers(100, 9000),
)
def test_mboxrd_round_trips_in_chunks_of_any_size(bodies, size):
    mails = [mail("".join(lines) + "end\n") for lines in bodies]
    data = mbox(*(each.replace(b"\n>From ", b"\n>>From ").replace(b"\nFrom ", b"\n>From ") for each in mails))
    assert list(split_mbox(data[at : at + size] for at in range(0, len(data), size))) == mails


def test_a_damaged_message_stands_alone(tmp_path):
    assert subjects(write(tmp_path / "box", TWO + mbox(b"\xff\0 ?????\n") + TWO)) == ["1", "2", "", "1", "2"]


def test_an_mbox_that_lost_its_beginning(tmp_path):
    assert subjects(write(tmp_path / "box", b"end of a mail.\n\n" + TWO)) == [DataError, "1", "2"]


def test_bad_inputs_are_named_and_the_rest_goes_on(tmp_path):
    (tmp_path / "folder").mkdir()
    bad = [
        str(tmp_path / "missing"),
        str(tmp_path / "folder"),
        write(tmp_path / "empty", b""),
        write(tmp_path / "notes", b"Note: this is no mail.\n"),
        write(tmp_path / "image", b"\x89PNG\r\n\x1a\n\0"),
        write(tmp_path / "damaged.gz", b"\x1f\x8b" + b"x" * 50),
        write(tmp_path / "sheet.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(2000)),
    ]
    *errors, last = read_inputs([*bad, write(tmp_path / "good", mail())])
    assert [type(error) for error in errors] == [MissingInputError] + [DataError] * 6
    assert [str(error).partition(": ")[0] for error in errors] == bad
    assert last.data == mail()


def test_an_odd_file_name_stays_one_printable_line(tmp_path):
    (error,) = read_inputs([str(tmp_path / os.fsdecode(b"a\n\x1b\xff"))])
    assert str(error).isprintable()


def test_a_cut_gzip_gives_its_whole_messages(tmp_path):
    data = gzip.compress(TWO + mbox(mail(os.urandom(5000).hex())))
    assert subjects(write(tmp_path / "box.gz", data[:-1000])) == ["1", "2", DataError]


def test_a_gzip_bomb_is_refused(tmp_path):
    path = write(tmp_path / "box.gz", gzip.compress(TWO) + gzip.compress(bytes(10_000_000)) * 1000)
    first, error = read_inputs([path])
    assert isinstance(first, RawMail)
    assert isinstance(error, LimitError)
    assert "gzip expansion limit" in str(error)


def test_a_message_past_the_size_limit_is_passed_over(tmp_path):
    huge = mail(b"a" * limits.MAX_MESSAGE_BYTES + b"\n")
    paths = write(tmp_path / "box", TWO + mbox(huge) + TWO), write(tmp_path / "mail", huge)
    assert subjects(*paths) == ["1", "2", LimitError, "1", "2", LimitError]


def test_memory_is_flat(tmp_path):
    path = write(tmp_path / "box", mbox(mail("line\n" * 2000)) * 1000)
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_inputs([path])) == 1000
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(gzip.compress(TWO)))))
    assert total_size(["-"]) is None
    assert subjects("-") == ["1", "2"]


def test_a_named_pipe_that_trickles(tmp_path):
    def trickle():
        with open(tmp_path / "pipe", "wb", buffering=0) as pipe:
            for byte in TWO:
                pipe.write(bytes([byte]))

    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=trickle, daemon=True).start()
    assert total_size([str(tmp_path / "pipe")]) is None
    assert subjects(tmp_path / "pipe") == ["1", "2"]


def test_maildir(tmp_path):
    for name in ("cur/10.a:2,S", "new/9.a", "new/11.a", ".Sub/cur/1.a", ".Sub/new/2.a", "tmp/1.a", ".git/a"):
        write(tmp_path / name, mail(f"\n{FROM_LINE}To: a\n", Subject=name))
    for name in (
        "dovecot-uidlist",
        "dovecot.index.log",
        "maildirsize",
        ".Sub/maildirfolder",
        "courierimapkeywords/:list",
    ):
        write(tmp_path / name, b"3 V1\n")
    assert subjects(tmp_path) == ["new/9.a", "cur/10.a:2,S", "new/11.a", ".Sub/cur/1.a", ".Sub/new/2.a"]
    assert sum(each.consumed for each in read_inputs([str(tmp_path)])) == total_size([str(tmp_path)])


def test_an_empty_maildir_is_no_error(tmp_path):
    for name in ("cur", "new", "tmp"):
        (tmp_path / name).mkdir()
    assert subjects(tmp_path) == []


def test_nested_folders(tmp_path):
    wanted = ["2017-March.txt", "2017-April.txt", "mh/2", "mh/10", "mh/sub/1"]
    for name in (*wanted, "mh/,3", "mh/#4", "mh/.mh_sequences", "Inbox.msf"):
        write(tmp_path / name, mail(Subject=name))
    write(tmp_path / "Trash", b"")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "mh/sub/loop").symlink_to(tmp_path)
    (tmp_path / "mh/sub/self").symlink_to("self")
    assert subjects(tmp_path) == [*wanted, MissingInputError]
