"""Fits and scores the duplicate-question model. Build it after the vectors, thesaurus, text and dialogue models."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from danraku.knowledge.posts import Post, build_threads
from danraku.knowledge.search.repeats import asked_in
from danraku.models.duplicates.features import nearness
from danraku.models.duplicates.lexicon import Lexicon
from danraku.models.duplicates.model import PATH, Model, Pair, features_of, get_model, shortlist
from danraku.models.duplicates.profile import Profiles, profile_of
from danraku.models.vectors import Matrix
from danraku.models.weights import save_arrays
from danraku.training.corpus import ArchiveName, archive, records_of
from danraku.training.duplicates.lexicon import learn_lexicon, words_of_thread
from danraku.training.duplicates.questions import (
    LabelledPair,
    Question,
    candidates_of,
    labelled_pairs,
    places_of,
    questions_in,
    split_of_pair,
    split_of_thread,
)
from danraku.training.scoring import Score, ratio_score
from danraku.training.trees import fit_trees

_ARCHIVES: Final[tuple[ArchiveName, ...]] = ("ja-sakura", "en-r-help")
# By five folds of train and dev. F1 is flat around it; higher buys precision.
_THRESHOLD: Final = 0.22
# The corpus's own labels are the reference.
_GIVEN_WEIGHT: Final = 3


class Archive(NamedTuple):
    threads: list[list[Post]]
    questions: list[Question]
    pairs: list[LabelledPair]


def read_archive(corpus: Path, name: ArchiveName) -> Archive:
    threads, pairs = build_threads(records_of(archive(corpus, name))), labelled_pairs(corpus, name[:2])
    labelled = {message_id for pair in pairs for message_id in (pair.earlier, pair.later)}
    return Archive(threads, questions_in(threads, labelled), pairs)


def build(corpus: Path) -> None:
    """Rebuilds the shipped model from train and dev."""
    archives = [read_archive(corpus, name) for name in _ARCHIVES]
    lexicon = learn_lexicon(
        [[words_of_thread(posts) for posts in each.threads if split_of_thread(posts) != "test"] for each in archives]
    )
    lessons = [lessons_of(each, lexicon) for each in archives]
    features = np.concatenate([features for _, features in lessons])
    model = fit(lexicon, features, [pair for pairs, _ in lessons for pair in pairs])
    save_arrays(PATH, model.to_arrays())
    get_model.cache_clear()


def lessons_of(source: Archive, lexicon: Lexicon) -> tuple[list[LabelledPair], Matrix]:
    """The pairs of train and dev, and their features."""
    questions, places = source.questions, places_of(source.questions)
    profiles = _profiles(questions, lexicon)
    crowds = [shortlist(profiles, *each)[1] for each in candidates_of(questions, profiles)]
    kept, pairs = [], []
    for pair in source.pairs:
        earlier, later = places[pair.earlier], places[pair.later]
        if split_of_pair(questions[earlier].split, questions[later].split) != "test":
            kept.append(pair)
            pairs.append(Pair(earlier, later, float(nearness(profiles[[earlier]], profiles[later])[0]), crowds[later]))
    return kept, features_of(profiles, pairs, lexicon)


def fit(lexicon: Lexicon, features: Matrix, pairs: Sequence[LabelledPair]) -> Model:
    duplicate, trust = [pair.duplicate for pair in pairs], [_GIVEN_WEIGHT if pair.given else 1 for pair in pairs]
    scaler = StandardScaler().fit(features)
    regression = LogisticRegression(C=0.02, max_iter=500).fit(scaler.transform(features), duplicate, trust)
    weights = regression.coef_[0] / scaler.scale_
    linear = np.append(weights, regression.intercept_[0] - weights @ scaler.mean_)
    trees = fit_trees(features, duplicate, trust, max_iter=150, learning_rate=0.04, max_depth=3, max_features=0.2)
    return Model(lexicon, trees, linear, _THRESHOLD)


def held_out_scores(corpus: Path) -> dict[str, Score]:
    """Of the shipped model, on the pairs with a question of a test thread. Each archive is linked as a whole.

    A question that the dialogue reader overlooks, or a pair that the index does not offer, counts as a miss.
    """
    model = get_model()
    tallies: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    for name in _ARCHIVES:
        _, questions, pairs = read_archive(corpus, name)
        profiles, places = _profiles(questions, model.lexicon), places_of(questions)
        candidates = (each for each in candidates_of(questions, profiles) if questions[each[0]].found)
        links = {(pair.earlier, pair.later) for pair, _ in model.links(profiles, candidates)}
        for pair in pairs:
            earlier, later = places[pair.earlier], places[pair.later]
            if split_of_pair(questions[earlier].split, questions[later].split) == "test":
                linked = (earlier, later) in links
                tries = {"f1": (linked + pair.duplicate) / 2, "precision": linked, "recall": pair.duplicate}
                for measure, count in filter(itemgetter(1), tries.items()):
                    tally = tallies[f"{name[:2]}_{'given' if pair.given else 'own'}_duplicate_{measure}"][pair.later]
                    tally[0] += linked and pair.duplicate
                    tally[1] += count
    return {measure: ratio_score(list(each.values())) for measure, each in sorted(tallies.items())}


def _profiles(questions: Sequence[Question], lexicon: Lexicon) -> Profiles:
    return np.stack([profile_of(asked_in(question.entry), lexicon) for question in questions])
