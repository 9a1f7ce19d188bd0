import json
from collections import Counter

import numpy as np
import pytest

from danraku.models.equivalence.default import describe_texts
from danraku.models.equivalence.features import batch_of
from danraku.models.equivalence.network import network_scores
from danraku.models.equivalence.relations import RELATIONS
from danraku.training.corpus import OWN_LABELS
from danraku.training.equivalence.edits import edited_pairs
from danraku.training.equivalence.pairs import written_pairs


@pytest.mark.parametrize("language", ["ja", "en"])
def test_labels_hold_no_text(language):
    rows = list(map(json.loads, (OWN_LABELS / f"{language}-sentence-pairs.jsonl").read_text("ascii").splitlines()))
    assert {tuple(row) for row in rows} == {("a_message", "a_range", "b_message", "b_range", "relation")}
    assert {row["relation"] for row in rows} == set(RELATIONS)
    assert all(row["a_message"] != row["b_message"] for row in rows)


def test_each_written_group_has_three_wordings_and_one_that_adds_something():
    counts = Counter((pair.threads, pair.relation) for pair in written_pairs())
    assert {count for (_, relation), count in counts.items() if relation != "other"} == {3}


def test_edits_change_what_they_claim_to():
    variants = {(text, relation) for _, text, relation in edited_pairs(["画面の幅は640にできます。"] * 200)}
    assert {
        ("画面の幅は640にできません。", "other"),
        ("画面の幅は640にできますか？", "other"),
        ("画面の幅は641にできます。", "other"),
        ("画面の幅は640にできると思います。", "equivalent"),
    } <= variants


@pytest.mark.long
def test_the_network_in_numpy_knows_what_pytorch_taught_it():
    pytest.importorskip("torch", reason="fitting the network needs PyTorch")
    from danraku.training.equivalence.network import fit_network

    pairs = list(written_pairs())[:120]
    descriptions = [describe_texts(pair.a.text, pair.b.text) for pair in pairs]
    labels = np.array([RELATIONS.index(pair.relation) for pair in pairs])
    network = fit_network(descriptions * 8, np.eye(4, dtype=np.float32)[np.tile(labels, 8)], np.ones(960), seed=0)
    assert (network_scores([network], batch_of(descriptions)).argmax(axis=1) == labels).mean() > 0.95
