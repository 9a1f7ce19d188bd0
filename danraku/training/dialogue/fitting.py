"""Fits the dialogue models, stage by stage.

Each stage learns from what the stage before it says of threads that it was not fitted on, as will be so in use.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from danraku.knowledge.dialogue.turns import turns_of
from danraku.models.arrays import Flags, Indices
from danraku.models.dialogue.context import act_rows
from danraku.models.dialogue.forest import NONE, Forest
from danraku.models.dialogue.judge import Judge, Linear, on_grid
from danraku.models.dialogue.model import DialogueModel
from danraku.models.dialogue.outline import Outline
from danraku.models.dialogue.purposes import Purposes, purpose_table, sentences_of
from danraku.models.dialogue.replies import answer_rows, follow_up_rows, settling_rows
from danraku.models.dialogue.turn import ACTS, QUESTION, Turn
from danraku.models.dialogue.wording import Wording, WordingModel
from danraku.models.network import Floats, Network
from danraku.models.units import Hashes
from danraku.training.dialogue.data import Thread, follow_ups, next_questions
from danraku.training.dialogue.purposes import UNKNOWN, fit_purposes, labelled_purposes
from danraku.training.trees import fit_trees

Model = TypeVar("Model")

_FOLDS = 5
_FEWEST_THREADS = 3
_MOST_FEATURES = 240_000
_RANKER_DECAY = 15
_TREES = {"learning_rate": 0.08, "max_depth": 4, "max_features": 0.15, "min_samples_leaf": 30, "l2_regularization": 5}


class Lessons:
    """Threads as one batch, with each post's labels."""

    def __init__(self, threads: Sequence[Thread]) -> None:
        turns = [turns_of(thread.posts) for thread in threads]
        self.forest = Forest([list(each.values()) for each in turns if each])
        self.wording = Wording(self.forest.turns, self.forest.parent)
        places = [(thread, position) for thread, each in zip(threads, turns, strict=True) for position in each]
        labels = [thread.labels[position] for thread, position in places]
        self.threads = [thread for thread, _ in places]
        self.names = [label["message_id"] for label in labels]
        records = [thread.posts[position].record for thread, position in places]
        self.senders = [record["from"]["name"] or "" for record in records]
        self.purposes = list(map(labelled_purposes, records, labels, self.forest.turns))
        self.acts = np.array([ACTS.index(label["act"]) if "act" in label else UNKNOWN for label in labels])
        openers = [labels[first] for first in self.forest.first]
        self.is_ranked = np.array(["best_answer" in opener for opener in openers]) & (self.forest.parent != NONE)
        self.is_best = np.array([opener.get("best_answer") for opener in openers]) == np.array(self.names, object)
        self.weights = np.array([_weight(thread) for thread in self.threads], np.float32)
        self.fold = np.array([crc32(opener["message_id"].encode()) % _FOLDS for opener in openers])


def _weight(thread: Thread) -> float:
    """Written mail is tidier than real mail, and a few long discussions would otherwise set the priors for all."""
    if thread.source in ("written", "faq") or thread.is_long:
        return 0.5
    return 1.5 if thread.is_given else 1


def fit(lessons: Lessons) -> DialogueModel:
    forest, wording, acts = lessons.forest, lessons.wording, lessons.acts
    nameless = _nameless(lessons)
    wording_model, scores = _fit_wording(lessons, nameless)
    network, purposes = _fit_purposes(lessons, nameless)
    rows = act_rows(forest, wording, scores, purposes)
    act_judge, shares = _cross_fit(
        lessons,
        lambda seen: _fit_judge(*(each[seen & (acts != UNKNOWN)] for each in (rows, acts, lessons.weights))),
        lambda judge, unseen: judge.probabilities(rows[unseen]),
    )
    outline = Outline(forest, wording, scores, purposes, shares)
    supersedes = _fit_supersedes(lessons, outline)
    replies = answer_rows(outline, supersedes.probabilities(follow_up_rows(outline)))
    ranked = lessons.is_ranked & (outline.asked == forest.first) & outline.has_text
    # A thread whose best answer lies under another question says nothing about the replies that remain.
    ranked &= np.bincount(forest.first, lessons.is_best & ~ranked)[forest.first] == 0
    ranker = _fit_ranker(replies[ranked], lessons.is_best[ranked], forest.first[ranked])
    return DialogueModel(wording_model, network, act_judge, ranker, supersedes, _fit_settles(lessons, outline))


def _cross_fit(
    lessons: Lessons, fit_on: Callable[[Flags], Model], predict: Callable[[Model, Flags], Floats]
) -> tuple[Model, Floats]:
    """The model of all threads, and for each post the prediction of a model that has not seen its thread."""
    parts = [predict(fit_on(lessons.fold != fold), lessons.fold == fold) for fold in range(_FOLDS)]
    predictions = np.concatenate(parts)[np.argsort(np.argsort(lessons.fold, kind="stable"))]
    return fit_on(np.ones(len(lessons.fold), np.bool_)), predictions


def _fit_purposes(lessons: Lessons, nameless: Sequence[Turn]) -> tuple[Network, Purposes]:
    turns, roles = lessons.forest.turns, lessons.wording.roles

    def predict(network: Network, unseen: Flags) -> Floats:
        return purpose_table(network, sentences_of(list(compress(turns, unseen)), roles[unseen]))

    network, table = _cross_fit(
        lessons, lambda seen: fit_purposes(nameless, roles, lessons.purposes, lessons.acts, seen.nonzero()[0]), predict
    )
    return network, Purposes(table)


def _fit_wording(lessons: Lessons, nameless: Sequence[Turn]) -> tuple[WordingModel, Floats]:
    vocabulary = _vocabulary(lessons, nameless)
    counts, columns, bag_weights = lessons.wording.known(vocabulary)
    ends = np.concatenate(([0], np.cumsum(counts.sum(axis=1))))
    values = np.repeat(bag_weights.ravel(), counts.ravel()).astype(np.float64)
    features = csr_matrix((values, columns, ends), shape=(len(counts), len(vocabulary)))
    acts, is_first = lessons.acts, lessons.forest.parent == NONE
    tasks = [
        (acts, acts != UNKNOWN, 0.17),
        (acts == QUESTION, is_first & (acts != UNKNOWN), 0.4),
        (lessons.is_best, lessons.is_ranked, 0.1),
        (lessons.is_best, lessons.is_ranked & lessons.forest.is_by(lessons.forest.first), 0.3),
    ]

    def fit_on(seen: Flags) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        models = [
            LinearSVC(C=strength, tol=0.3, dual=True, random_state=0).fit(features[seen & known], wanted[seen & known])
            for wanted, known, strength in tasks
        ]
        return np.vstack([each.coef_ for each in models]).T, np.concatenate([each.intercept_ for each in models])

    (weights, biases), scores = _cross_fit(
        lessons, fit_on, lambda model, unseen: (features[unseen] @ model[0] + model[1]).astype(np.float32)
    )
    scales = np.abs(weights).max(axis=0) / 127
    rounded = np.ascontiguousarray(np.rint(weights / scales), np.int8)
    return WordingModel(vocabulary, rounded, scales.astype(np.float32), biases.astype(np.float32)), scores


def _nameless(lessons: Lessons) -> list[Turn]:
    """The turns without the regulars' names, which say nothing on another list."""
    regulars = [name for name, posts in Counter(lessons.senders).items() if name and posts >= _FEWEST_THREADS]
    whole = "|".join(map(re.escape, sorted(regulars, key=len, reverse=True)))
    parts = "|".join(sorted({part for name in regulars for part in re.findall(r"\b[A-Z][a-z]{2,}\b", name)}))
    naming = re.compile(rf"(?:{whole})(?= ?(?:さん|氏|様|です))|\b(?:{parts})\b")
    return [
        replace(
            turn,
            sentences=[naming.sub("\ue000", sentence) for sentence in turn.sentences],
            key_sentence=naming.sub("\ue000", turn.key_sentence),
            formulas=[naming.sub("\ue000", formula) for formula in turn.formulas],
        )
        for turn in lessons.forest.turns
    ]


def _vocabulary(lessons: Lessons, nameless: Sequence[Turn]) -> Hashes:
    """The features that several threads hold."""
    wording = Wording(nameless, lessons.forest.parent)
    by_thread = np.sort(wording.hashes.astype(np.int64) << 24 | lessons.forest.first[wording.post])
    hashes, threads = np.unique(by_thread[np.diff(by_thread, prepend=-1) != 0] >> 24, return_counts=True)
    commonest = np.argsort(-threads, kind="stable")[:_MOST_FEATURES]
    vocabulary: Hashes = np.sort(hashes[commonest[threads[commonest] >= _FEWEST_THREADS]]).astype(np.uint32)
    return vocabulary


def _fit_supersedes(lessons: Lessons, outline: Outline) -> Linear:
    labels, names = follow_ups(), lessons.names
    linked = np.flatnonzero(outline.followed != NONE)
    known = [row for row in linked if names[row] in labels and labels[names[row]][0] == names[outline.followed[row]]]
    return _fit_linear(follow_up_rows(outline)[known], np.array([labels[names[row]][1] for row in known]), 1.5)


def _fit_settles(lessons: Lessons, outline: Outline) -> Linear:
    labels = next_questions()
    known = [row for row, name in enumerate(lessons.names) if name in labels]
    return _fit_linear(settling_rows(outline)[known], np.array([labels[lessons.names[row]] for row in known]), 2)


def _fit_linear(rows: Floats, wanted: NDArray[Any], strength: float, weights: Floats | None = None) -> Linear:
    model = LogisticRegression(C=strength, tol=1e-3, max_iter=300).fit(rows, wanted, weights)
    return Linear(on_grid(np.vstack([model.coef_.T, model.intercept_])))


def _fit_judge(rows: Floats, acts: Indices, weights: Floats) -> Judge:
    trees = fit_trees(on_grid(rows), acts, weights, max_iter=80, max_bins=63, **_TREES)
    return Judge(_fit_linear(rows, acts, 0.3, weights), trees)


def _fit_ranker(rows: Floats, is_best: Flags, question: Indices) -> Linear:
    """A conditional logit: the replies to one question compete with each other, and with "none" at log odds 0."""
    table: NDArray[np.float64] = np.column_stack((rows, np.ones(len(rows))))

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_odds = table @ weights
        odds = np.exp(log_odds)
        totals = 1 + np.bincount(question, odds)
        value = np.log(totals).sum() - log_odds[is_best].sum() + _RANKER_DECAY / 2 * weights @ weights
        return value, table.T @ (odds / totals[question] - is_best) + _RANKER_DECAY * weights

    found = minimize(loss, np.zeros(table.shape[1]), jac=True, method="L-BFGS-B", tol=1e-7)
    return Linear(on_grid(found.x[:, None]))
