import pytest

from danraku.knowledge.masking import mask, mask_code


@pytest.mark.parametrize(
    "address",
    [
        "taro.yamada+ml@mail.example.co.jp",
        "o'brien@example.org",
        "taro＠example.jp",
        "ｔａｒｏ＠ｅｘａｍｐｌｅ．ｊｐ",
        "taro at example.org",
        "fred at example.org",
        "taro at example dot org",
        "taro(at)example.org",
        "taro [at] example [dot] org",
        "taro @ example.org",
        "legit@example.org",
        "taro★example.co.jp",
        "taro_at_example.org",
        "taro%40example.org",
    ],
)
def test_an_address_is_masked(address):
    assert mask(f"連絡先は{address}です。") == "連絡先は[email]です。"
    assert mask(f"Write to <{address}>, or to {address}.") == "Write to <[email]>, or to [email]."


@pytest.mark.parametrize(
    "number",
    [
        "03-1234-5678",
        "03(1234)5678",
        "(03) 1234-5678",
        "０３－１２３４－５６７８",
        "090 1234 5678",
        "09012345678",
        "0312345678",
        "0120-123-456",
        "+81-3-1234-5678",
        "+81 (0)3 1234 5678",
        "+819012345678",
        "(+81) 3-1234-5678",
        "03・1234・5678",
        "090.1234.5678",
        "+1 (555) 010-4567",
        "(555) 010-4567",
        "555-010-4567",
        "555.010.4567",
        "020 7946 0958",
        "01 23 45 67 89",
    ],
)
def test_a_phone_number_is_masked(number):
    assert mask(f"番号は{number}です。") == "番号は[phone]です。"
    assert mask(f"Call {number}.") == "Call [phone]."


def test_a_phone_number_is_found_beside_others_and_before_an_extension():
    assert mask("03-1234-5678/090-1111-2222、No.03-1234-5678") == "[phone]/[phone]、No.[phone]"
    assert mask("お電話（03-1234-5678）か 555-010-4567x23 まで") == "お電話（[phone]）か [phone]x23 まで"


def test_code_loses_only_the_lines_of_a_signature():
    code = 'mail -s test taro@example.org\n  tel = "03-1234-5678"\nssh root@host.example.org\n'
    signature = "TEL: 03-1234-5678 / FAX: 03-1234-5679\n  <taro@example.org>"
    assert mask_code(code + signature) == code + "TEL: [phone] / FAX: [phone]\n  <[email]>"


def test_a_label_makes_any_number_a_phone_number():
    assert mask("TEL:1234-5678 / Fax. 555 010 4567 / Tel.03-1234-5678") == "TEL:[phone] / Fax. [phone] / Tel.[phone]"


@pytest.mark.parametrize(
    "text",
    [
        "2024-04-01 09:30:00 and 01-04-2024, 04.01.2024",
        "version 1.6.5.0, build 10.0.19045.4291, 192.168.100.200",
        "error 0x80070005, code 1234567890, address 0000000140",
        "ISBN 978-4-06-123456-7, 〒100-0001, KB5034441",
        "the values 0.123 0.456 0.789 and 100 200 3000",
        "550e8400-0123-4567-8901-446655440000",
        "Look at example.org, available at cran.r-project.org, or the page at www.example.com.",
        "It failed at main.py, in obj@slot, @mention, git@github.com:user/repo.git, react@18.2.0",
        "https://example.org/archive/0120-123-456/@user",
    ],
)
def test_other_text_stays(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "piece", ["a", "a.", "a@", "a at a.", "0", "0-", "+1 ", "a'", "TEL 1", "(at)", "@a-", "a_at_", "a★"]
)
def test_a_long_run_ends(piece):
    assert mask(f"{piece * 30_000} x@example.org 03-1234-5678").endswith(" [email] [phone]")
