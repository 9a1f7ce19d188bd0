"""Builds the shipped zone, break and key sentence model from the corpus."""

from collections.abc import Callable
from pathlib import Path

from danraku.models.text_model import SHIPPED_TEXT_MODEL, TextModel
from danraku.training.corpus import archive, given_labels, gmane, written
from danraku.training.dressing import Wardrobe
from danraku.training.fitting import fit_text_model, having
from danraku.training.labels import Example

_WRITTEN_REPEATS = 2
"""The written mail is a twentieth of all, and the only sight of most of real mail's forms."""


def fit_on_corpus(corpus: Path, admit: Callable[[Example], bool] = lambda example: True) -> TextModel:
    """Never sees the test split, nor what `admit` refuses."""
    english = having("zones", archive(corpus, "en-r-help"))
    real = [example for example in having("zones", archive(corpus, "ja-sakura")) + english if admit(example)]
    # The corpus's own labels set the conventions that ours follow, so they count twice.
    given = given_labels(corpus, "ja-sakura") | given_labels(corpus, "en-r-help")
    real += [example for example in real if example.label["message_id"] in given and example.split == "train"]
    others = having("zones", written()) + gmane(corpus)[0]
    train = [example for example in real if example.split == "train"] + others * _WRITTEN_REPEATS
    dev = [example for example in real if example.split == "dev"]
    donors = [example for example in others + english[::4] if not example.coarse and example.split != "test"]
    return fit_text_model(train, dev, Wardrobe(donors))


def build(corpus: Path) -> None:
    fit_on_corpus(corpus).save(SHIPPED_TEXT_MODEL)
