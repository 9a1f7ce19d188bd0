import pickle
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.models.tokenizer import ENGINES, Token, get_tokenizer


@pytest.fixture(scope="module", params=ENGINES)
def tokenizer(request):
    return get_tokenizer(request.param)


def test_base_forms_parts_of_speech_and_unknown_words(tokenizer):
    tokens = tokenizer.tokens("grepが落ちました。")
    assert [token.surface for token in tokens] == ["grep", "が", "落ち", "まし", "た", "。"]
    assert tokens[0] == Token("grep", "grep", "名詞", "一般", "*", "*", True)
    assert tokens[2] == Token("落ち", "落ちる", "動詞", "自立", "*", "連用形", False)


def test_content_words_of_both_languages(tokenizer):
    assert tokenizer.content_words("これを保存すると遅いことがあります。") == ["保存", "遅い"]
    assert tokenizer.content_words("How do I merge two Data frames?") == ["merge", "two", "data", "frames"]


def test_engines_agree_on_punctuation_and_latin_words():
    text = "Ver 1.6 (beta) の CreateCompatibleBitmapForTheMainWindow, do_it * 2 は　動きません。"
    assert get_tokenizer("fugashi").tokens(text) == get_tokenizer("janome").tokens(text)


def test_text_after_nul_and_lone_surrogates_is_read(tokenizer):
    assert tokenizer.surfaces("会議\x00資料\ud800EOS\n予定") == ["会議", "資料", "EOS", "予定"]
    assert tokenizer.tokens("") == tokenizer.tokens(" \u3000\n") == []


@pytest.mark.parametrize("unit", ["a", "設定を保存します。"])
def test_input_that_would_crash_mecab(unit):
    text = unit * (1_600_000 // len(unit))
    assert "".join(get_tokenizer().surfaces(text)) == text


def test_long_text_is_cut_between_words(tokenizer):
    assert set(tokenizer.surfaces("設定を保存します。" * 250)) == {"設定", "を", "保存", "し", "ます", "。"}


def test_threads_do_not_mix_their_tokens():
    tokenizer = get_tokenizer()
    texts = [f"{number}番目の設定を保存します。" * (number % 7 + 1) for number in range(400)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tokenizer.tokens, texts)) == list(map(tokenizer.tokens, texts))


def test_can_be_sent_to_a_worker(tokenizer):
    assert pickle.loads(pickle.dumps(tokenizer)).engine == tokenizer.engine


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text(st.characters() | st.sampled_from('設定をしたアー。,*" \t\r\x00\ud800\u3000\u2028'), max_size=30))
def test_no_visible_character_is_lost(tokenizer, text):
    surfaces = tokenizer.surfaces(text)
    assert "".join(surfaces) == "".join(
        c for c in text if not c.isspace() and unicodedata.category(c) not in ("Cc", "Cs")
    )
    assert [token.surface for token in tokenizer.tokens(text)] == surfaces
