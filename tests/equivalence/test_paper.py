from random import Random

import numpy as np
import pytest

from danraku.models.equivalence import Sentence, compare, locate, paper
from danraku.models.equivalence.grammar import CONJUNCTIONS, ENDINGS, PARTICLES, Grammar
from danraku.models.equivalence.paper import Route, band_of, route_of
from danraku.models.equivalence.paper_features import BASIC, paper_features, tenth, word_cosine
from danraku.training.equivalence.pairs import Pair, folds
from danraku.training.equivalence.paper import ALL_FEATURES, Study

NOUNS = ["画面", "設定", "印刷", "会議", "資料", "予算", "電源", "回線", "書類", "住所", "番号", "写真", "地図", "料金"]


def names(features, family):
    return {name for each, name in features if each == family}


def test_the_inventories_are_as_large_as_the_papers():
    assert (len(BASIC), len(set(CONJUNCTIONS)), len(ENDINGS), len(PARTICLES)) == (17, 55, 18, 13)


def test_cosine_counts_nouns_verbs_and_adjectives():
    assert word_cosine("猫が魚を食べた。", "猫は肉を食べます。") == 0.667
    assert word_cosine("。", "猫") == 0


def test_ten_bins_and_three_bands():
    assert [tenth(share) for share in (0, 0.099, 0.1, 0.65, 1 - 0.3, 0.9, 1)] == [0, 0, 1, 6, 7, 9, 9]
    assert [band_of(cosine) for cosine in (0, 0.5, 0.501, 0.7, 0.701)] == ["low", "low", "middle", "middle", "high"]


def test_each_models_route():
    assert [route_of(model, "high") for model in ("divctf", "divNctf", "Ndivctf", "NdivNctf", "mix")] == [
        Route("high", True),
        Route("high", False),
        Route("all", True),
        Route("all", False),
        Route("high", False),
    ]
    assert route_of("mix", "middle") == Route("middle", True)


def test_chunks_entities_and_the_main_verb():
    sentence = Grammar("しかし、東京で新しい設定ファイルを3個保存しました。")
    assert list(sentence.chunks) == ["しかし", "東京で", "新しい", "設定ファイルを", "3個保存しました"]
    assert sentence.entities == {"LOCATION": {"東京"}}
    assert sentence.particles == {("LOCATION", "で")}
    assert (sentence.conjunction, sentence.endings, sentence.main_verb) == ("しかし", ["past"], "保存")
    assert (sentence.numbers, sentence.units) == ({"3"}, {"個"})


def test_features_of_a_pair():
    features = paper_features(Sentence("工事は9月に終わる予定。"), Sentence("9月に作業が終わるでしょう。"))
    assert names(features, "entities") == {"a DATE", "b DATE", "same DATE"}
    assert names(features, "particles") == {"DATE に"}
    assert names(features, "main verb") == {"same word", "same meaning"}
    assert names(features, "ending") == {"b conjecture"}
    assert not {"paragraphs", "documents", "date", "position"} & {family for family, _ in features}


def test_context_is_found_across_wrapped_lines_and_feeds_four_families():
    text = "画面が固まります。"
    first = locate(text, "こんにちは。\n\n昨日から画面が\n  固まります。\n \n以上", "2020-01-02T09:00:00+09:00")
    assert (first.paragraph, first.position) == ("昨日から画面が\n  固まります。", 10 / 21)
    features = paper_features(Sentence(text, first), Sentence(text, locate(text, text, "2020-01-02T23:00:00+09:00")))
    assert names(features, "position") == {"a4", "b0"}
    assert names(features, "date") == {"same"}
    assert names(features, "paragraphs") == {"8"}
    assert locate("ない文", "別の本文").paragraph == "ない文"


@pytest.mark.parametrize("method", ["baseline", "divctf", "divNctf", "Ndivctf", "NdivNctf", "mix"])
def test_shipped_models_tell_a_copy_from_a_stranger(method):
    text = "設定ファイルを保存すると画面の表示が崩れます。"
    verdicts = compare([(text, text), (text, "来週の会議は大阪で開きます。")], method)
    assert [verdict.relation for verdict in verdicts] == ["equivalent", "other"]


@pytest.fixture(scope="module")
def pairs():
    """Copies are equivalent, a sentence with one more noun is detailed, and one with other nouns is other."""
    random, made = Random(0), []
    for index in range(180):
        words, kept = random.sample(NOUNS, 12), (6, 4, 2)[index % 3]
        relation = ("equivalent", "detailed", "other")[index // 3 % 3]
        other = words[:kept] + words[6 : 12 - kept] + NOUNS[:1] * (relation == "detailed")
        ending = "ですか。" if relation == "other" else "です。"
        a, b = Sentence("と".join(words[:6]) + "です。"), Sentence("と".join(other) + ending)
        made.append(Pair(a, b, relation, "own", (f"thread {index // 2}", f"thread {index // 3}")))
    return made


def test_folds_score_each_pair_once_and_never_fit_its_thread(pairs):
    assert sorted(index for _, scored in folds(pairs) for index in scored) == list(range(len(pairs)))
    for fitted, scored in folds(pairs):
        assert not {thread for at in fitted for thread in pairs[at].threads} & {pairs[at].threads[1] for at in scored}


def test_coarse_to_fine_learns_and_selection_keeps_what_matters(pairs):
    study = Study(pairs)
    assert (study.predict("Ndivctf", ALL_FEATURES) == study.equivalent).mean() > 0.95
    assert "ending" in study.select(most_dropped=2)[Route("all", True)]


def test_machines_in_arrays_reproduce_what_they_learnt(pairs, monkeypatch):
    arrays = {f"bare.{name}": array for name, array in Study(pairs).machines(ALL_FEATURES)}
    monkeypatch.setattr(paper, "_arrays", lambda: arrays)
    monkeypatch.setattr(paper, "_support", paper._support.__wrapped__)
    verdicts = compare([(pair.a, pair.b) for pair in pairs], "divctf")
    assert np.mean([verdict.relation == pair.relation for verdict, pair in zip(verdicts, pairs, strict=True)]) > 0.98
