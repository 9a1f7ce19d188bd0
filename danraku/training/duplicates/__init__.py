"""Fits and scores the duplicate-question model. Build it after the vectors, thesaurus, text and dialogue models.

The lexicon knows the threads that it learnt from better than it will know any others. So the regression learns from
features by lexicons that have not seen the later question's thread.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from danraku.knowledge.search.repeats import asked_in
from danraku.models.duplicates.features import features_of
from danraku.models.duplicates.lexicon import Lexicon
from danraku.models.duplicates.model import PATH, Model, get_model, probabilities
from danraku.models.duplicates.profile import Profiles, profile_of
from danraku.models.duplicates.shortlist import shortlist
from danraku.models.vectors import Matrix
from danraku.models.weights import save_arrays
from danraku.training.duplicates.lexicon import learn_lexicon, tune_lexicon
from danraku.training.duplicates.questions import FOLDS, Archive, LabelledPair, candidates_of, read_archives
from danraku.training.scoring import Score, ratio_score

# By the folds of train and dev. F1 is flat around it; higher buys precision.
_THRESHOLD: Final = 0.19


class Lesson(NamedTuple):
    pair: LabelledPair
    features: Matrix
    offered: bool
    """A knowledge base would compare the two."""


def build(corpus: Path) -> None:
    """Rebuilds the shipped model from train and dev."""
    save_arrays(PATH, fit(read_archives(corpus)).to_arrays())
    get_model.cache_clear()


def fit(archives: Sequence[Archive]) -> Model:
    return Model(_lexicon(archives), _regression(list(_lessons(archives))), _THRESHOLD)


def held_out_scores(corpus: Path) -> dict[str, Score]:
    """Of the shipped model, on the pairs with a question of a test thread. Each archive is linked as a whole.

    A question that the dialogue reader overlooks, or a pair that the index does not offer, counts as a miss.
    """
    model, verdicts = get_model(), []
    for archive in read_archives(corpus):
        profiles = _profiles(archive, model.lexicon)
        candidates = (each for each in candidates_of(archive.questions, profiles) if archive.questions[each[0]].found)
        links = {(pair.earlier, pair.later) for pair, _ in model.links(profiles, candidates)}
        verdicts += [(pair, (pair.earlier, pair.later) in links) for pair in archive.pairs if pair.tested]
    return _scores(verdicts)


def cross_validated_scores(corpus: Path) -> dict[str, Score]:
    """On the pairs of train and dev, which are more, but by which features and threshold were chosen."""
    lessons, verdicts = list(_lessons(read_archives(corpus))), []
    for fold in range(FOLDS):
        linear = _regression([lesson for lesson in lessons if fold not in lesson.pair.folds])
        verdicts += [
            (pair, offered and bool(probabilities(linear, features) >= _THRESHOLD))
            for pair, features, offered in lessons
            if pair.folds[1] == fold
        ]
    return _scores(verdicts)


def _lexicon(archives: Sequence[Archive], without: int | None = None) -> Lexicon:
    lexicon = learn_lexicon([[words for fold, words in each.threads if fold != without] for each in archives])
    pairs, asked = [], []
    for _, questions, labelled in archives:
        for pair in labelled:
            if not pair.tested and without not in pair.folds:
                pairs.append(pair)
                asked.append((asked_in(questions[pair.earlier].entry), asked_in(questions[pair.later].entry)))
    return tune_lexicon(lexicon, asked, [pair.duplicate for pair in pairs], [pair.trust for pair in pairs])


def _lessons(archives: Sequence[Archive]) -> Iterator[Lesson]:
    for fold in range(FOLDS):
        lexicon = _lexicon(archives, without=fold)
        for archive in archives:
            profiles = _profiles(archive, lexicon)
            candidates = dict(candidates_of(archive.questions, profiles))
            for pair in (pair for pair in archive.pairs if not pair.tested and pair.folds[1] == fold):
                place = (profiles, pair.later, candidates[pair.later])
                offered = archive.questions[pair.later].found and pair.earlier in map(itemgetter(0), shortlist(*place))
                yield Lesson(pair, features_of(profiles, shortlist(*place, [pair.earlier]))[0], offered)


def _regression(lessons: Sequence[Lesson]) -> NDArray[np.float64]:
    pairs, features, _ = zip(*lessons, strict=True)
    scaler = StandardScaler().fit(features)
    regression = LogisticRegression(C=0.003)
    regression.fit(scaler.transform(features), [pair.duplicate for pair in pairs], [pair.trust for pair in pairs])
    weights = regression.coef_[0] / scaler.scale_
    return np.append(weights, regression.intercept_[0] - weights @ scaler.mean_).astype(np.float64)


def _scores(verdicts: Iterable[tuple[LabelledPair, bool]]) -> dict[str, Score]:
    tallies: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    for pair, linked in verdicts:
        tries = {"f1": (linked + pair.duplicate) / 2, "precision": linked, "recall": pair.duplicate}
        for measure, count in filter(itemgetter(1), tries.items()):
            tally = tallies[f"{pair.language}_{'given' if pair.given else 'own'}_duplicate_{measure}"][pair.later]
            tally[0] += linked and pair.duplicate
            tally[1] += count
    return {measure: ratio_score(list(each.values())) for measure, each in sorted(tallies.items())}


def _profiles(archive: Archive, lexicon: Lexicon) -> Profiles:
    return np.stack([profile_of(asked_in(question.entry), lexicon) for question in archive.questions])
