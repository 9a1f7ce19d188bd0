"""Builds the shipped zone, break and key sentence model from the corpus."""

from collections.abc import Callable
from pathlib import Path

from danraku.models.text_model import SHIPPED_TEXT_MODEL, TextModel
from danraku.training.corpus import archive, gmane, written
from danraku.training.dressing import Wardrobe
from danraku.training.fitting import fit_text_model, having
from danraku.training.labels import Example


def fit_on_corpus(corpus: Path, admit: Callable[[Example], bool] = lambda example: True) -> TextModel:
    """Never sees the test split, nor what `admit` refuses."""
    english = having("zones", archive(corpus, "en-r-help"))
    mail = having("zones", archive(corpus, "ja-sakura")) + english
    real = [example for example in mail if example.split != "test" and admit(example)]
    others = having("zones", written()) + gmane(corpus)[0]
    donors = [example for example in others + english[::4] if not example.coarse and example.split != "test"]
    return fit_text_model(real, others, Wardrobe(donors))


def build(corpus: Path) -> None:
    fit_on_corpus(corpus).save(SHIPPED_TEXT_MODEL)
