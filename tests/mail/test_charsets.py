import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.mail.charsets import codec_for, decode_text
from danraku.mail.japanese import EUC, JIS

SENTENCE = "①㈱髙野の設定が～ﾃﾞｰﾀで消えます。\n"
PLAIN = "設定が保存されません。\n"


def read(data, label):
    defects = []
    return (*decode_text(data, label, defects), defects)


def test_every_cell_reads_as_in_cp932():
    checked = 0
    for lead in (*range(0x81, 0xA0), *range(0xE0, 0xF0)):
        for trail in (*range(0x40, 0x7F), *range(0x80, 0xFD)):
            expected = bytes((lead, trail)).decode("cp932", "replace")
            if "\ufffd" in expected:
                continue
            row = 0x21 + 2 * (lead - (0x81 if lead < 0xA0 else 0xC1)) + (trail >= 0x9F)
            column = trail - (0x7E if trail >= 0x9F else 0x20 if trail > 0x7F else 0x1F)
            assert (b"\x1b$B%c%c\x1b(B" % (row, column)).decode(JIS) == expected
            assert bytes((row | 0x80, column | 0x80)).decode(EUC) == expected
            assert expected.encode(JIS).decode(JIS) == expected
            checked += 1
    assert checked > 7300


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(SENTENCE + "aZ~\\ 丂"), st.sampled_from([JIS, EUC]))
def test_codecs_round_trip(text, codec):
    assert text.encode(codec).decode(codec) == text


def test_jis_is_written_as_windows_writes_it():
    assert "髙①".encode(JIS) == b"\x1b$B|b-!\x1b(B"
    with pytest.raises(UnicodeEncodeError):
        "🙂".encode(JIS)


@pytest.mark.parametrize("label", [None, "us-ascii", "ISO-2022-JP", "Shift_JIS", "EUC-JP", "utf-8", "latin1", "x-none"])
@pytest.mark.parametrize(
    ("codec", "name"), [(JIS, "iso-2022-jp"), (EUC, "euc-jp"), ("cp932", "shift_jis"), ("utf-8", "utf-8")]
)
def test_japanese_is_read_under_any_label(label, codec, name):
    for text in (SENTENCE, PLAIN):
        got, charset, defects = read(text.encode(codec), label)
        assert got == text
        assert codec == JIS or charset == name
        assert "undecodable-bytes" not in defects


def test_a_wrong_label_is_a_defect_and_a_right_one_is_not():
    assert read(PLAIN.encode(), "iso-2022-jp")[2] == ["wrong-charset"]
    assert read(PLAIN.encode(EUC), "euc-jp")[2] == read(PLAIN.encode(EUC), None)[2] == []


def test_jis_inside_euc():
    assert read(PLAIN.encode(EUC) + SENTENCE.encode(JIS) + "漢字".encode(EUC), None)[0] == PLAIN + SENTENCE + "漢字"


@pytest.mark.parametrize("added", ["退会はこちら", "Zoë\xa0Müller"])
def test_utf8_after_jis(added):
    assert read(PLAIN.encode(JIS) + added.encode(), "iso-2022-jp")[0] == PLAIN + added


def test_jis_roman_keeps_paths_and_urls():
    assert read(b'\x1b$B$"\x1b(JC:\\a ~b', "iso-2022-jp")[0] == "あC:\\a ~b"


def test_eight_bit_kana_in_jis():
    assert read(b'\x1b$B$"\x1b(B\xc3\xbd\xc4\xc3\xde\xbd', "iso-2022-jp")[0] == "あﾃｽﾄﾃﾞｽ"


def test_a_lost_shift_back_spoils_no_later_line():
    assert read(b'\x1b$B$"$\nplain text here.\n', "iso-2022-jp")[::2] == (
        "あ\ufffd\nplain text here.\n",
        ["undecodable-bytes"],
    )


def test_terminal_output_is_not_jis():
    log = "\x1b[1mエラー\x1b(B\x1b[m\n"
    assert read(log.encode(), "utf-8") == (log, "utf-8", [])


@pytest.mark.parametrize("codec", [EUC, "cp932", "utf-8"])
def test_a_cut_character_costs_only_itself(codec):
    text, _, defects = read((PLAIN * 2 + "設").encode(codec)[:-1], None)
    assert (text, defects) == (PLAIN * 2 + "\ufffd", ["undecodable-bytes"])


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        ("“Déjà vu” costs 5 €", "cp1252", "iso-8859-1"),
        ("Größe ändern, bitte. Schöne Grüße aus München", "cp1252", "utf-8"),
        ("朱镕基的设置", "gbk", "gb2312"),
        ("똠방각하", "cp949", "ks_c_5601-1987"),
        ("Привет", "koi8-r", "KOI8-R"),
        ("שלום", "iso-8859-8", "ISO-8859-8-I"),
        ("設定", "utf-16", "utf-16"),
        ("設定 a", "utf-16-be", "utf-16"),
        ("設定", "utf-7", "unicode-1-1-utf-7"),
        ("設定", "utf-8-sig", "utf8"),
        ("Настройки не сохраняются после перезапуска программы, что делать?", "cp1251", None),
    ],
)
def test_other_charsets(text, codec, label):
    assert read(text.encode(codec), label)[0] == text


@pytest.mark.parametrize("label", ["zlib", "base64", "rot13", "punycode", "idna", "unicode_escape", "mbcs", "\0"])
def test_a_label_calls_up_charsets_only(label):
    assert codec_for(label) is None


def test_no_nul_and_no_surrogate():
    assert read(b"a\0+2AA-", "utf-7")[0] == "a\ufffd"
