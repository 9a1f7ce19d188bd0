import pytest

from danraku.models.connectivity.features import SETS, features_of, worded
from danraku.models.connectivity.linear import LinearModel, hash_of
from tests.connectivity.mails import gap_of


def test_s1_is_the_first_one_to_ten_characters():
    assert [word for _, word in features_of(gap_of("前。", "しかし"), ("s1",))] == ["し", "しか", "しかし"]
    assert features_of(gap_of("前。", "abcdefghijklmn"), ("s1",))[-1] == ("opening", "abcdefghij")


@pytest.mark.parametrize(
    ("family", "before", "after", "kind", "word"),
    [
        ("s2", "こんにちは。", "質問です。", "greeting before", "こんにちは"),
        ("s2", "質問です。", "初めまして。", "greeting after", "初めまして"),
        ("s3", "質問です。", "さて、本題です。", "conjunction", "さて"),
        ("s4", "質問です。", "この件です。", "backward", "この"),
        ("s4", "下記の件です。", "質問です。", "forward", "下記"),
        ("s5", "vimの件です。", "昨日vimを入れました。", "term", "vim"),
        ("s7", "画面が消えます。", "黒い画面になります。", "subject before", "画面"),
        ("s7", "黒い画面になります。", "画面は消えます。", "subject after", "画面"),
    ],
)
def test_a_cue_gives_its_presence_and_its_word(family, before, after, kind, word):
    assert features_of(gap_of(before, after), (family,)) == [(kind, ""), (kind, word)]
    assert features_of(gap_of("晴れです。", "雨でした。"), (family,)) == []
    assert f'"{word}"' in worded(kind, [word])


def test_s6_tells_which_side_a_reply_quotes():
    assert features_of(gap_of("a", "b", "c", quoted=[0, 2]), ("s6",)) == [("quoted before", "")]
    assert features_of(gap_of("a", "b", "c", quoted=[1]), ("s6",)) == [("quoted after", "")]


@pytest.mark.parametrize(
    ("family", "before", "later"),
    [("s8", "", ""), ("s9", "d", "f"), ("s10", "cd", "fg"), ("s11", "bcd", "fgh"), ("s12", "abcd", "fghi")],
)
def test_morphemes_reach_as_far_as_their_family_says(family, before, later):
    found = features_of(gap_of(*"abcdefghi", at=4), (family,))
    sides = ["".join(word for kind, word in found if kind == side) for side in ("word before", "word", "word later")]
    assert sides == [before, "e", later]


def test_a_window_stops_at_the_start_of_the_mail():
    assert ("word before", "a") in features_of(gap_of(*"abcdefghi"), ("s11",))


@pytest.mark.parametrize("name", SETS)
def test_no_feature_comes_twice(name):
    gap = gap_of("vimはvimです。", "vimはvimです。", "このvimはvimです。", at=2)
    found = features_of(gap, SETS[name])
    assert len(found) == len(set(found)) > 10


def test_reasons_are_the_strongest_weights_in_words(tmp_path):
    weights = {
        ("opening", "し"): 0.25,
        ("opening", "しかし"): 0.5,
        ("conjunction", ""): 1,
        ("conjunction", "しかし"): 0.5,
        ("word before", "晴れ"): -1,
    }
    model = LinearModel(SETS["s14"], {hash_of(key): value for key, value in weights.items()}, -1.25)
    model.save(tmp_path / "model.npz")
    assert LinearModel.load(tmp_path / "model.npz") == model
    gap = gap_of("晴れです。", "しかし寒いです。")
    assert model.probability(gap) == 0.5
    assert model.reasons(gap) == [
        ('the next sentence opens with the conjunction "しかし"', 1.5),
        ('the text before has "晴れ"', -1),
        ('the next sentence starts with "しかし"', 0.75),
    ]
