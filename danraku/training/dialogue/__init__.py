"""Fits and scores the dialogue models. They read records, so fit them after the text model."""

from pathlib import Path

import numpy as np

from danraku.knowledge.dialogue import read_threads
from danraku.knowledge.dialogue.reader import outline_of
from danraku.models.dialogue.model import PATH, DialogueModel
from danraku.training.dialogue.data import labelled_threads
from danraku.training.dialogue.fitting import Lessons, fit
from danraku.training.dialogue.purposes import UNKNOWN
from danraku.training.dialogue.scoring import Report, best_is_right, score_groups
from danraku.training.scoring import calibration_error


def build(corpus: Path) -> None:
    """Rebuilds the shipped weights from the train and dev splits."""
    fit(Lessons([thread for thread in labelled_threads(corpus) if thread.split != "test"])).save(PATH)


def evaluate(corpus: Path) -> Report:
    """The scores of the shipped weights on the test split."""
    model = DialogueModel.load(PATH)
    threads = [thread for thread in labelled_threads(corpus) if thread.split == "test"]
    readings = read_threads([thread.posts for thread in threads], model)
    mail = Lessons([thread for thread in threads if thread.source != "faq"])
    known = mail.acts != UNKNOWN
    shares = outline_of(mail.forest, model).shares[known]
    judged = [
        (question.confidence, best_is_right(thread, question))
        for thread, reading in zip(threads, readings, strict=True)
        for question in reading.questions
        if thread.source != "faq" and len(thread.posts) > 1 and "best_answer" in thread.labels[question.post]
    ]
    return Report(
        score_groups(threads, readings),
        calibration_error(shares.max(axis=1).tolist(), (np.argmax(shares, axis=1) == mail.acts[known]).tolist()),
        calibration_error(*zip(*judged, strict=True)),
    )
