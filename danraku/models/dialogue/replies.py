"""What the models see of a reply once the thread has an outline. Each function gives one row for every post."""

import numpy as np

from danraku.models.arrays import Flags
from danraku.models.dialogue.context import form_measures
from danraku.models.dialogue.forest import NONE, most, most_before, pick, scaled
from danraku.models.dialogue.outline import Outline
from danraku.models.dialogue.turn import ANSWER, DETAIL, FAILED, OTHER, QUESTION, SOLVED
from danraku.models.dialogue.wording import BEST, OWN_BEST, cue_columns
from danraku.models.network import Floats, sigmoid, stack_measures

_BRIEF_THANKS = {False: 50, True: 25}
"""In characters, by whether they are Japanese."""


def follow_up_rows(outline: Outline) -> Floats:
    forest, wording, followed = outline.forest, outline.wording, outline.followed
    kinds = cue_columns(
        "corrects", "apologises", "mended", "reconsiders", "adds", "thanks", "asks", "opines", "digresses"
    )
    has_material = np.array([[turn.code_characters > 0, turn.links > 0] for turn in forest.turns], np.float32)
    return stack_measures(
        [
            np.minimum(wording.cues[:, kinds], 1),
            wording.opening_cues[:, kinds[:4]],
            outline.shares[:, [ANSWER, OTHER]],
            outline.scores[:, BEST],
            has_material,
            has_material * pick(has_material, followed),
            followed == forest.parent,
            wording.opening_cues[:, kinds[:4]].max(axis=1) * (followed == forest.parent),
            followed == forest.quoted,
            followed == forest.grandparent,
            followed == forest.own_previous,
            scaled((forest.row - followed) * (followed != NONE)),
            forest.hours_after(followed),
        ]
    )


def settling_rows(outline: Outline) -> Floats:
    kinds = cue_columns("worked", "thanks", "understood", "unhelped", "digresses")
    return stack_measures(
        [
            2 * outline.scores[:, [SOLVED, FAILED]],
            outline.shares[:, SOLVED],
            np.minimum(outline.wording.cues[:, kinds], 1),
            outline.wording.opening_cues[:, kinds],
        ]
    )


def answer_rows(outline: Outline, supersedes: Floats) -> Floats:
    """`supersedes` is the probability that each post corrects the answer that it follows."""
    forest, shares, asked, by_asker = outline.forest, outline.shares, outline.asked, outline.by_asker
    is_reply = asked != NONE
    # Posts under no question are each a group of their own.
    group = np.where(is_reply, asked, forest.row + len(asked))
    addressed = outline.addressed
    sounds_best = sigmoid(3 * outline.scores[:, BEST])
    verdicts = shares[:, [SOLVED, FAILED, DETAIL, QUESTION, OTHER]]
    received = most(verdicts, addressed)
    standing = stack_measures(
        [
            shares[:, ANSWER],
            shares[:, ANSWER] * sounds_best,
            shares[:, ANSWER] * received[:, 0],
            shares[:, SOLVED] * by_asker,
            shares[:, SOLVED] * by_asker * sounds_best,
            shares[:, FAILED] * by_asker,
        ]
    )
    before, after = most_before(standing, group), most_before(standing, group, backwards=True)
    rival = np.maximum(before, after)
    form = form_measures(forest)
    length = np.minimum(scaled(np.array([[turn.characters] for turn in forest.turns])) / 3, 1) * shares[:, [ANSWER]]
    longest_rival = np.maximum(most_before(length, group), most_before(length, group, backwards=True))
    answers = np.bincount(group, shares[:, ANSWER] > 0.5)[group]
    correcting = supersedes[:, None] * (outline.followed != NONE)[:, None]
    return stack_measures(
        [
            shares,
            shares[:, ANSWER] ** 3,
            shares[:, ANSWER] * (forest.parent == asked),
            np.log(shares[:, [ANSWER, SOLVED]] + 0.01) / 2,
            2 * outline.scores[:, [BEST, ANSWER]],
            outline.wording.cues,
            outline.purposes.overall,
            form,
            standing[:, 1:],
            before,
            after,
            rival,
            standing[:, :3] >= rival[:, :3],
            (length - longest_rival) * 3,
            received,
            pick(shares[:, [ANSWER]], addressed),
            by_asker * form[:, 0],
            by_asker * 2 * outline.scores[:, OWN_BEST],
            by_asker * (1 - rival[:, 0]) * shares[:, SOLVED],
            most(shares[:, [ANSWER, OTHER]], forest.parent, ~by_asker),
            pick(shares[:, [ANSWER, FAILED, DETAIL]], forest.parent),
            pick(shares[:, [QUESTION]], asked),
            correcting,
            most(correcting, outline.followed),
            scaled(answers),
            scaled(np.bincount(group)[group]),
        ]
    )


def _only_thanks(outline: Outline) -> Flags:
    """Where the asker thanks someone in too few words to tell a solution as well."""
    is_brief = [
        turn.characters < _BRIEF_THANKS[turn.japanese] and not turn.code_characters and not turn.links
        for turn in outline.forest.turns
    ]
    thanks: Flags = outline.by_asker & is_brief & (outline.wording.opening_cues[:, cue_columns("thanks")[0]] > 0)
    return thanks


def best_chances(outline: Outline, log_odds: Floats) -> Floats:
    """The probability that each post is its question's best answer. The rest is that of there being none."""
    odds = np.exp(log_odds.clip(max=30)) * outline.has_text * (outline.asked != NONE) * ~_only_thanks(outline)
    question = np.maximum(outline.asked, 0)
    chances: Floats = (odds / (1 + np.bincount(question, odds)[question])).astype(np.float32)
    return chances
