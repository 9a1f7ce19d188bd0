import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import danraku
from danraku.filters.paper_breaks import own_sentences, paper_probabilities, paper_reasons
from danraku.filters.record import OWN_TEXT
from danraku.models.connectivity.linear import shipped_model, shipped_path
from danraku.models.tokenizer import ENGINES, Tokenizer, get_tokenizer
from tests.connectivity.mails import gap_of

METHODS = ("cascade", "svm", "mem")
PARAGRAPHS = (
    "はじめまして、山田と申します。",
    "昨日からエディタで印刷ができなくなりました。",
    "そこで、設定を以下のように変えてみましたが、印刷できません。",
    "ところで、別件ですが、マクロの一覧はどこにありますか。",
)
BODY = "\n\n".join(PARAGRAPHS)


def arguments(*mails):
    """Each mail is a list of one-line paragraphs, with their zones."""
    bodies = ["\n\n".join(text for text, _ in mail).split("\n") for mail in mails]
    blocks = [[(2 * at + 1, 2 * at + 1, zone) for at, (_, zone) in enumerate(mail)] for mail in mails]
    return bodies, blocks, [(index, line) for index, runs in enumerate(blocks) for line, _, _ in runs[1:]]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_merges_a_mail_through_the_pipeline(method):
    record = danraku.normalize(f"Content-Type: text/plain; charset=utf-8\n\n{BODY}\n".encode(), method=method)
    assert [(each["line"], each["joined"]) for each in record["breaks"]] == [(3, False), (5, True), (7, False)]
    assert PARAGRAPHS[1] + PARAGRAPHS[2] in record["text"]


@pytest.mark.parametrize("method", METHODS)
def test_reasons_name_the_cue_and_lean_the_way_of_the_verdict(method):
    reasons = paper_reasons(method, *arguments([(text, "prose") for text in PARAGRAPHS]))
    greeting, sequel, digression = (sum(weight for _, weight in each) for each in reasons)
    assert max(greeting, digression) < min(sequel, 0)
    assert any('"ところで' in words and weight < 0 for words, weight in reasons[2])


def test_sentences_are_those_of_own_text_with_lines_unwrapped():
    lines = [
        "こんにちは。",
        "",
        "> 引用です。",
        "設定を変えると",
        "止まります。直せますか。",
        "",
        "a = 1",
        "b = 2",
        "-- ",
    ]
    blocks = [(1, 1, "greeting"), (3, 3, "quote"), (4, 5, "prose"), (7, 8, "code"), (9, 9, "signature")]
    sentences, starts = own_sentences(lines, blocks, get_tokenizer())
    texts = [each.text for each in sentences]
    assert texts == ["こんにちは。", "設定を変えると止まります。", "直せますか。", "a = 1", "b = 2"]
    assert starts == {1: 0, 4: 1, 7: 3}


_PIECES = st.sampled_from(["。", "が", "この", "「", ")", ".", "?", "vim", " ", "\x01", "\u200b", "´", "\r"])
_CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\n\0")
_LINES = st.lists(_PIECES | _CHARACTERS, min_size=1, max_size=6).map("".join).filter(str.strip)
_MAILS = st.lists(st.tuples(_LINES, st.sampled_from(sorted(OWN_TEXT))), min_size=1, max_size=5).filter(
    lambda mail: sum(zone == "code" for _, zone in mail) < 2
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(METHODS), _MAILS, _MAILS)
def test_any_text_gets_the_same_probabilities_alone_and_in_a_batch(method, first, second):
    together = paper_probabilities(method, *arguments(first, second))
    assert together == [each for mail in (first, second) for each in paper_probabilities(method, *arguments(mail))]
    assert len(together) == len(paper_reasons(method, *arguments(first, second))) == len(first) + len(second) - 2
    assert all(0 <= each <= 1 for each in together)


@pytest.mark.parametrize("method", METHODS)
def test_no_sentence_of_a_long_mail_is_tokenised_twice(method, monkeypatch):
    seen, tokens = [], Tokenizer.tokens
    monkeypatch.setattr(Tokenizer, "tokens", lambda self, text: seen.append(text) or tokens(self, text))
    mail = [(f"手順{number}を試しました。", "prose") for number in range(5000)]
    assert len(paper_probabilities(method, *arguments(mail))) == 4999
    assert len(seen) == len(set(seen)) == 5000


@pytest.mark.parametrize("learner", ["svm", "mem"])
def test_one_model_serves_both_tokenisers(learner):
    for at in (1, 2, 3):
        first, second = (shipped_model(learner).probability(gap_of(*PARAGRAPHS, at=at, engine=e)) for e in ENGINES)
        assert first == pytest.approx(second, abs=0.02)


@pytest.mark.parametrize("learner", ["svm", "mem"])
def test_a_shipped_model_is_small_and_holds_no_words(learner):
    assert shipped_path(learner).stat().st_size < 1_000_000
    with np.load(shipped_path(learner)) as arrays:
        assert [name for name, array in arrays.items() if array.dtype.kind not in "uf"] == ["families"]
    # s6 needs replies, and s12 takes quadratic time.
    assert not {"s6", "s12"} & set(shipped_model(learner).families)
