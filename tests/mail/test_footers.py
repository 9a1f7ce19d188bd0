import pytest

from danraku.mail.footers import list_footer_start
from danraku.mail.parse import parse_message
from tests.mail.building import MAILMAN_FOOTER, mail

RULE = "-" * 69
SCRUBBED = "-------------- next part --------------\n"
FOOTERS = {
    "Mailman 2": MAILMAN_FOOTER,
    "Mailman 2, translated": f"{'_' * 47}\nListe de diffusion Jardin\nj at example.org\nhttp://example.org/listinfo/j\n",
    "Mailman 2.1.30": "-- \ngarden mailing list\ng@example.org\nhttps://example.org/mailman/listinfo/g\n",
    "Mailman 3": f"{'_' * 47}\nMy Garden mailing list -- g@example.org\n"
    "To unsubscribe send an email to g-leave@example.org\n",
    "fml": f"{RULE}\n退会するには本文に bye と書いて dic-ctl@example.jp へ\n"
    "このMLの使い方は本文に help と書いて同じ宛先へ送ってください\n",
    "QuickML": "-- \nML: dic@example.jp\n使い方: http://example.jp/\n",
    "Google Groups": '-- \nYou received this message because you are subscribed to the Google Groups \n"g" group.\n'
    "To unsubscribe from this group and stop receiving emails from it, send an \nemail to g+unsubscribe@example.org.\n"
    "To view this discussion on the web visit \nhttps://groups.example.org/d/msgid/g/1.\n"
    "For more options, visit https://groups.example.org/d/optout.\n",
    "Google Groups, short": "-- \n"
    'You received this message because you are subscribed to the Google Groups "g" group.\n'
    "To leave the group, write to g+unsubscribe@example.org.\n",
    "Google Groups, Japanese": "-- \n"
    "このメールは Google グループのグループ「庭」に登録しているユーザーに送られています。\n"
    "このグループから退会し、グループからのメールの配信を停止するには "
    "g+unsubscribe@example.org にメールを送信してください。\n"
    "このディスカッションをウェブ上で閲覧するには https://groups.example.org/d/1 にアクセスしてください。\n",
    "Sympa": "--\nTo unsubscribe from this list, send a blank email to sympa@example.org\n"
    "Archives: https://example.org/g\n",
    "ezmlm": f"{RULE}\nTo unsubscribe, e-mail: g-unsubscribe@example.org\n"
    "For additional commands, e-mail: g-help@example.org\n\n",
    "majordomo": '--\nTo unsubscribe from this list: send the line "unsubscribe g" in\n'
    "the body of a message to majordomo@example.org\nMore majordomo info at  http://example.org/info.html\n",
    "freeml": f"MLホームページ: http://www.freeml.com/g\n\n{RULE}\n広告の文です！\n"
    f"http://ad.freeml.com/cgi-bin/sa.cgi?id=a\n{RULE}[freeml byGMO]--\n",
    "Pipermail": f"\t[[alternative HTML version deleted]]\n\n{SCRUBBED}A non-text attachment was scrubbed...\n"
    f"Name: a.pdf\nType: application/pdf\nSize: 3 bytes\nDesc: not available\nURL: <https://example.org/a>\n"
    f"{SCRUBBED}{MAILMAN_FOOTER}",
    "Pipermail, Japanese": f"{SCRUBBED}HTMLの添付ファイルを保管しました...\nURL: <https://example.org/a>\n",
    "two lists": MAILMAN_FOOTER + "\n" + MAILMAN_FOOTER,
}
OWN_TEXTS = [
    "Why?\n",
    "Why?\n\n-- \nNora\nhttps://example.org/~nora\n",
    "Why?\n-- \nhttps://example.org/~nora\n",
    f"Why?\n{RULE}\n",
    f"Ask there:\n{RULE}\nhttps://example.org/mailman/listinfo/g\n",
    f"Hello\n{RULE}\nTry the garden mailing list\nhttps://example.org/mailman/listinfo/g\n",
    f"Hello\n{RULE}\nTo unsubscribe I wrote to g-leave@example.org\n",
    f"質問です。\n{RULE}\n退会するには dic-ctl@example.jp へ送ればよいのでしょうか。\n",
    f"Script:\n{SCRUBBED}x <- read.csv('https://example.org/a.csv')\n",
    "".join(f"> {line}\n" for line in MAILMAN_FOOTER.splitlines()),
    "To unsubscribe send an email to g-leave@example.org\n",
]


@pytest.mark.parametrize("footer", FOOTERS.values(), ids=FOOTERS)
def test_a_footer_is_found_and_leaves_the_id_alone(footer):
    for own in OWN_TEXTS:
        assert list_footer_start((own + footer).split("\n")) == own.count("\n")
        assert parse_message(mail(own + "\n" + footer)).id == parse_message(mail(own)).id


@pytest.mark.parametrize("own", OWN_TEXTS)
def test_an_authors_words_are_no_footer(own):
    assert list_footer_start(own.split("\n")) is None


@pytest.mark.parametrize("footer", FOOTERS.values(), ids=FOOTERS)
@pytest.mark.parametrize("words", ["P.S. See https://example.org/fix\n", "\n追伸: a@example.org へどうぞ\n"])
def test_words_below_a_footer_are_the_authors(footer, words):
    assert list_footer_start(f"Why?\n{footer}{words}".split("\n")) is None
