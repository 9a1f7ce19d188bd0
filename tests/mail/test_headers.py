import pytest

from danraku.mail.head import Head, read_head
from danraku.mail.japanese import EUC, JIS
from danraku.mail.parse import parse_message
from tests.mail.building import mail, multipart, part, text


@pytest.mark.parametrize(
    ("value", "subject"),
    [
        ("=?utf-8?q?a_b?= =?iso-8859-1?q?=E9?= c", "a bé c"),
        ("=?ISO-2022-JP?B?GyRCJCIk?=\n =?iso-2022-jp?B?JBsoQg==?=", "あい"),
        ("=?utf-8?b?44GC44E?= =?UTF8?b?hA?=", "あい"),
        ("=?utf-8*ja?q?why?_not?=", "why? not"),
        ("=?utf-8?q?one=0D=0ABcc:_two=1B?=", "one Bcc: two"),
        ("folded \n\t twice\n over", "folded twice over"),
        ("=?utf-8?x?unknown?=", "=?utf-8?x?unknown?="),
        ("設定が消える".encode("cp932"), "設定が消える"),
        ("設定が消える".encode(EUC), "設定が消える"),
        ("設定 =?utf-8?q?=E3=81=82?=", "設定 あ"),
    ],
)
def test_subject(value, subject):
    assert parse_message(mail(Subject=value)).subject == subject


def test_raw_header_bytes_are_in_the_charset_of_the_body():
    assert parse_message(mail("消えます".encode(EUC), Subject="設定".encode(EUC))).subject == "設定"


@pytest.mark.parametrize(
    ("subject", "topic"),
    [
        ("Re: [R] RE: Fwd: AW: plot", "plot"),
        ("[dic:01532] Re^2: Re[3]: 返信：辞書", "辞書"),
        ("(tex 00921) Re: 目次", "目次"),
        ("【開発ML:12】[開発 345] 目次", "目次"),
        ("[dev] [PATCH v2 1/3] pager", "[PATCH v2 1/3] pager"),
        ("[SOLVED] Re: [dev] pager", "[SOLVED] pager"),
        ("[ml:1] [質問] 【至急】辞書", "[質問] 【至急】辞書"),
        ("Regex: a[1] (x 100)", "Regex: a[1] (x 100)"),
    ],
)
def test_topic(subject, topic):
    assert parse_message(mail(Subject=subject)).topic == topic


@pytest.mark.parametrize(
    ("value", "name", "address"),
    [
        ("a@example.org", None, "a@example.org"),
        ("<a@example.org> (Nora)", "Nora", "a@example.org"),
        ('"Whitcombe, Nora \\"N\\"" <a@example.org>, b@example.org', 'Whitcombe, Nora "N"', "a@example.org"),
        ("Whitcombe, Nora <a@example.org>", "Whitcombe, Nora", "a@example.org"),
        ('"b@example.org <b@example.org>" <a@example.org>', "b@example.org <b@example.org>", "a@example.org"),
        ("=?utf-8?q?=3Cb=40example.org=3E?= <a@example.org>", "<b@example.org>", "a@example.org"),
        ("=?utf-8?q?Nora_=3Ca=40example.org=3E?=", "Nora", "a@example.org"),
        ("a at example.org (Nora (work))", "Nora (work)", "a@example.org"),
        ("Nora a@example.org", "Nora", "a@example.org"),
        ("Team: a@example.org, b@example.org;", None, "a@example.org"),
        ("あ治常 <a@example.org>".encode(JIS), "あ治常", "a@example.org"),
        ("Nora Whitcombe", "Nora Whitcombe", None),
        ("", None, None),
    ],
)
def test_sender(value, name, address):
    assert parse_message(mail(From=value)).sender == {"name": name, "address": address}
    assert read_head(mail(From=value)).sender == address


@pytest.mark.parametrize(
    ("value", "date"),
    [
        ("Tue, 3 Jun 2025 08:15:42 -0330 (NST)", "2025-06-03T08:15:42-03:30"),
        ("3 Jun 99 8:15 JST", "1999-06-03T08:15:00+09:00"),
        ("Wed, 3 Jan 101 08:15:42 +900", "2001-01-03T08:15:42+09:00"),
        ("Tue Jun  3 08:15:42 2025", "2025-06-03T08:15:42+00:00"),
        ("Tuesday, June 3, 2025 8:15 PM EDT", "2025-06-03T20:15:00-04:00"),
        ("2025-06-03T08:15:42.5+09:00", "2025-06-03T08:15:42+09:00"),
        ("Sat, 31 Dec 2016 23:59:60 -0000", "2016-12-31T23:59:59+00:00"),
        ("Tue, 3 Jun 2025 08:15:42 +9900", None),
        ("Tue, 3 Jun 9999 08:15:42 +0000", None),
        ("soon", None),
    ],
)
def test_date(value, date):
    message = parse_message(mail(Date=value))
    assert (message.date, message.defects) == (date, [] if date else ["bad-date"])


def test_without_a_date_the_first_hop_gives_the_time():
    hops = b"Received: by b; 10 Jun 2025 09:00:00 +0000\nReceived: by a;\n 10 Jun 2025 08:00:00 +0000\nReceived: x\n"
    assert parse_message(hops + mail(Date=None)).date == "2025-06-10T08:00:00+00:00"


def test_identifiers():
    fields = {"In_Reply_To": 'Your message of "Tue" <b@x>', "References": "<a@x>,<b@\n x> <>", "Message_ID": "bare"}
    message = parse_message(mail(**fields))
    assert (message.message_id, message.in_reply_to, message.references) == ("bare", "b@x", ["a@x", "b@x"])


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ({"List_Id": '"A <b>"\n <Dev.Example.org>', "List_Post": "NO"}, ("dev.example.org",)),
        ({"X_ML_Name": "dic", "X_ML_Address": "dic@example.jp"}, ("dic", "dic@example.jp")),
        ({"List_Post": "<https://example.org/post>, <mailto:Dev@example.org?subject=x>"}, ("dev@example.org",)),
        ({"Mailing_list": "list dev@example.org; contact dev+owners@example.org"}, ("dev@example.org",)),
        ({"Mailing_List": "contact dev-help@example.org; run by ezmlm"}, ("dev@example.org",)),
        ({"X_BeenThere": "a@example.org\nX-BeenThere: b@example.org"}, ("a@example.org", "b@example.org")),
        ({"To": "dev@example.org", "Sender": "dev@example.org", "List_Unsubscribe": "<mailto:x@example.org>"}, ()),
    ],
)
def test_list_names(fields, names):
    raw = mail("List-Id: <in.the.body>\n", **fields)
    list_id = names[0] if names else None
    assert read_head(raw) == read_head(raw.replace(b"\n", b"\r\n")) == Head(list_id, names, False, "nora@example.org")
    assert parse_message(raw).list_id == list_id


def test_no_archive():
    assert read_head(mail(X_No_Archive="no\nx-no-archive:\n Yes")).no_archive
    assert read_head(mail(X_Padding="x" * 2_000_000, X_No_Archive="yes")).no_archive
    assert not read_head(mail("X-No-Archive: yes\n", X_No_Archive="no")).no_archive


def test_archived_at_is_a_web_address_or_nothing():
    assert parse_message(mail(Archived_At="<https://example.org/\n m/1>")).url == "https://example.org/m/1"
    assert parse_message(mail(Archived_At="<javascript:alert(1)>")).url is None


@pytest.mark.parametrize(
    ("fields", "automatic"),
    [
        ({"Auto_Submitted": "auto-replied"}, True),
        ({"From": "MAILER-DAEMON@example.org"}, True),
        ({"Subject": "自動応答: 会議"}, True),
        ({"Auto_Submitted": "auto-generated", "Precedence": "bulk"}, False),
    ],
)
def test_automatic(fields, automatic):
    assert parse_message(mail(**fields)).automatic is automatic


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ("filename*=iso-2022-jp'ja'%1B%24B%24%22%1B%28B.txt", "あ.txt"),
        ("filename*1*=%81%82; filename*0*=utf-8''%E3; filename*2=\".txt\"; filename=other", "あ.txt"),
        ('filename*0="=?utf-8?b?44"; filename*1="GC?="', "あ"),
        (b'filename="' + "あせ.txt".encode(JIS) + b'"', "あせ.txt"),
        (b'filename="' + "ソフトの表.txt".encode("cp932") + b'"', "ソフトの表.txt"),
        ("filename=my notes (2).txt", "my notes (2).txt"),
        (r'filename="a \"b\"; c.txt"', 'a "b"; c.txt'),
    ],
)
def test_file_name(parameters, name):
    value = b"attachment; " + (parameters if isinstance(parameters, bytes) else parameters.encode())
    assert parse_message(multipart(text("a"), part("x", Content_Disposition=value))).attachments[0]["filename"] == name


def test_a_badly_folded_line_does_not_end_the_header():
    message = parse_message(mail(Subject="one\ntwo words"))
    assert (message.subject, message.message_id, message.body) == ("one two words", "1@example.org", "Hello.\n")
    assert message.defects == ["bad-header-line"]


def test_a_missing_blank_line_loses_no_text():
    message = parse_message(mail("First line.\nNote: second.\n\nThird.\n").replace(b"\n\n", b"\n", 1))
    assert (message.body, message.defects) == ("First line.\nNote: second.\n\nThird.\n", ["no-blank-line-after-header"])


def test_text_without_a_header():
    message = parse_message(b"Just some text.\n")
    assert (message.body, message.defects) == ("Just some text.\n", ["no-header"])
