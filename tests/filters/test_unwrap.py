import pytest

from danraku.filters.unwrap import separator

LONG_URL = "See https://downloads.example.org/releases/stable/2025/packages/arch"


@pytest.mark.parametrize(
    ("before", "between", "after"),
    [
        ("ディスクの空", "", "き容量は十分です。"),
        ("止まりました。", "", "原因は不明です。"),
        ("設定ファイルは", "", "config.toml です。"),
        ("先週から夜間のバックアップが途中で止まるようになり、ディスクの容", "", "量を調べました。"),
        ("先週から夜間のバックアップが途中で止まるという報告を受けております", "", "件です。"),
        ("マルチスクリーンのメイン以外に開いたエクス", "", "プローラで落ちます。"),
        ("困っています", "\n", "何か方法はありますか"),
        ("動くと思います", "", "が、試していません。"),
        ("直りました(^^;", "\n", "次の質問です。"),
        ("バグ報告", "\n", "保存すると落ちます。"),
        ("以上です。", "\n", "# 余談ですが"),
        ("こちらです。", "\n", "https://example.org/"),
        ("https://example.org/a", "\n", "を見てください。"),
        ("the export leaves it out, and our", " ", "import script fails"),
        ("It works.", " ", "Try it."),
        ("Two things:", "\n", "First, the cache"),
        (LONG_URL, "", "ive/index.html for more"),
        (LONG_URL, " ", "for the details of it"),
        (LONG_URL, "\n", "https://example.org/other"),
        ("https://example.org/a-", "", "long-name"),
        ("ファイルは /usr/local/share/application/configuration/defaults/mai", "", "n.conf です。"),
    ],
)
def test_separator(before, between, after):
    assert separator(before, after) == between
