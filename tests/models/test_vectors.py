import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.models.tokenizer import get_tokenizer
from danraku.models.vectors import PATH, Vectors, get_vectors, unit_rows, words_of
from danraku.models.weights import load_arrays
from danraku.training.vectors import distil


@pytest.mark.parametrize(
    ("text", "near", "far"),
    [
        ("ファイルを削除したい", "ファイルを消す方法", "ファイルを印刷したい"),
        ("保育園の申し込み", "幼稚園に応募する", "粗大ごみの申し込み"),
        ("The meeting was cancelled", "会議は中止になりました", "猫が寝ています"),
        ("How can I combine two tables?", "merging data frames", "How can I cook two eggs?"),
    ],
)
def test_meaning_counts_for_more_than_shared_words(text, near, far):
    vector, *others = get_vectors().encode([text, near, far])
    assert vector @ others[0] > vector @ others[1]


def test_width_case_and_long_vowel_are_folded():
    plain, other = get_vectors().encode(["Linux サーバー", "ｌｉｎｕｘ ｻｰﾊﾞ"])
    np.testing.assert_allclose(plain, other, atol=1e-6)


def test_unknown_words_inherit_from_their_parts_and_keep_an_identity():
    vectors = get_vectors()
    assert "printerdriver" not in vectors and "printer" in vectors
    compound, part, code, other_code = unit_rows(vectors.of_words(["printerdriver", "printer", "qzx_1", "qzx_2"]))
    assert compound @ part > 0.4 > code @ other_code


def test_tokens_give_what_the_text_gives():
    text, vectors = "設定を保存しました。", get_vectors()
    np.testing.assert_array_equal(
        vectors.encode_words([words_of(get_tokenizer().tokens(text))]), vectors.encode([text])
    )


def test_no_texts_and_no_words():
    vectors = get_vectors()
    assert vectors.encode([]).shape == (0, vectors.dimensions)
    assert not vectors.encode(["", "。、"]).any()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(st.characters() | st.just("\ud800"), max_size=20))
def test_any_text_has_length_one_or_zero_alone_and_in_a_batch(text):
    (alone,) = get_vectors().encode([text])
    assert round(float(np.linalg.norm(alone)), 4) in (0, 1)
    np.testing.assert_array_equal(get_vectors().encode(["会議", text])[1], alone)


def test_the_shipped_file_is_small_and_holds_no_text():
    assert PATH.stat().st_size < 9_000_000
    assert {array.dtype.kind for array in load_arrays(PATH).values()} <= set("iuf")


def test_distilling_learns_from_sentences_what_words_alone_do_not_show():
    random = np.random.default_rng(0)
    words = [f"{first}{second}x" for first in "abcdefgh" for second in "abcde"] + ["会議", "資料"]
    alone = dict(zip(words, random.normal(size=(len(words), 160)), strict=True))
    in_context = alone | {"abx": alone["aax"]}
    sentences = [" ".join(random.choice(words, 3)) for _ in range(600)]

    def teach(texts):
        sums = [sum(map(in_context.get, text.split())) if " " in text else alone[text] for text in texts]
        return np.array(sums, dtype=np.float32)

    first, synonym, other = Vectors(distil({w: (w, 1e-6) for w in words}, sentences, teach)).encode(words[:3])
    assert first @ synonym > 0.8 > first @ other
