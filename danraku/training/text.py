"""Builds the shipped zone, break and key sentence model from the corpus."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from danraku.models.text_model import SHIPPED_TEXT_MODEL, TextModel
from danraku.training.corpus import archive, formulas, gmane, written
from danraku.training.dressing import Wardrobe
from danraku.training.fitting import fit_text_model, having
from danraku.training.labels import Example

_GMANE_COPIES = 3
"""It is the only real mail from many lists."""


def fit_on_corpus(corpus: Path, admit: Callable[[Example], bool] = lambda example: True) -> TextModel:
    """Never sees the archives' test split, nor real mail that `admit` refuses."""
    english = having("zones", archive(corpus, "en-r-help"))
    mail = having("zones", archive(corpus, "ja-sakura")) + english
    real = [example for example in mail if example.split != "test" and admit(example)]
    invented, brief = having("zones", written()), formulas()
    donors = [example for example in invented + brief + english[::4] if example.split != "test"]
    only_zones = [replace(each, label={"message_id": each.message.id, "zones": each.label["zones"]}) for each in brief]
    others = invented + only_zones + list(filter(admit, gmane(corpus))) * _GMANE_COPIES
    return fit_text_model(real, others, Wardrobe(donors))


def build(corpus: Path) -> None:
    fit_on_corpus(corpus).save(SHIPPED_TEXT_MODEL)
