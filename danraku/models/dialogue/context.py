"""What the act model sees of a post: its words' scores, its place in the thread, and what the posts around it say."""

import numpy as np

from danraku.models.dialogue.forest import NONE, Forest, most, most_before, pick, scaled
from danraku.models.dialogue.purposes import Purposes
from danraku.models.dialogue.turn import ACTS, ANSWER, CLARIFY, OTHER, QUESTION, SOLVED, Turn
from danraku.models.dialogue.wording import BEST, OPENS, Wording
from danraku.models.network import Floats, softmax, stack_measures

_SHARPNESS, _SENTENCES_WEIGHT = 1.8, 0.4
"""They turn the wording model's margins and the sentences' scores into about the right probabilities."""


def act_rows(forest: Forest, wording: Wording, scores: Floats, purposes: Purposes) -> Floats:
    margins = scores[:, : len(ACTS)]
    opens = scores[:, [OPENS]]
    is_first = forest.parent == NONE
    return stack_measures(
        [
            2 * margins,
            2 * np.where(is_first, scores[:, OPENS], 0),
            2 * np.where(is_first, 0, scores[:, BEST]),
            2 * pick(opens, np.where(is_first, NONE, forest.first)),
            wording.cues,
            purposes.table,
            form_measures(forest),
            _context_measures(forest, softmax(_SHARPNESS * margins + _SENTENCES_WEIGHT * purposes.act_scores)),
        ]
    )


def form_measures(forest: Forest) -> Floats:
    """What can be said of a post without reading it."""
    turns, parent = forest.turns, forest.parent
    counts = scaled(
        np.array(
            [
                (
                    turn.characters - turn.code_characters,
                    turn.code_characters,
                    len(turn.sentences),
                    turn.list_lines,
                    turn.links,
                    turn.attachments,
                    len(turn.quoted),
                    len(turn.formulas),
                    sum(sentence.endswith(("?", "？")) for sentence in turn.sentences),
                )
                for turn in turns
            ]
        )
    )
    new_topic = [above != NONE and turn.topic != turns[above].topic for turn, above in zip(turns, parent, strict=True)]
    is_topic = np.array([_repeats_topic(turn) for turn in turns])
    posts_by = forest.count_of(forest.speaker)
    return stack_measures(
        [
            counts,
            pick(counts[:, :2], parent),
            np.array([(turn.japanese, turn.claims_reply and turn.parent is None) for turn in turns]),
            np.array(new_topic),
            is_topic,
            is_topic[parent] & (parent != NONE),
            parent == NONE,
            parent == forest.first,
            forest.speaker == forest.first,
            forest.speaker == forest.row,
            forest.own_next == NONE,
            forest.next == NONE,
            forest.mentioned != NONE,
            forest.mentioned == forest.first,
            *(forest.is_by(link) for link in (parent, forest.grandparent, forest.quoted, forest.previous)),
            forest.is_by(parent, forest.first),
            *(scaled(count) for count in (forest.row - forest.first, forest.size, forest.depth)),
            scaled(forest.count_of(parent)),
            scaled(forest.count_of(parent)[parent] * (parent != NONE)),
            scaled(posts_by[forest.speaker]),
            scaled(np.bincount(forest.first, posts_by > 0)[forest.first]),
            forest.hours_after(parent),
            forest.hours_after(forest.first),
        ]
    )


def _repeats_topic(turn: Turn) -> bool:
    """Whether the post says no more than its subject, as a question to a help desk often does."""
    return bool(turn.topic) and turn.characters <= len(turn.topic) + 3 and turn.key_sentence[:5] in turn.topic


def _context_measures(forest: Forest, shares: Floats) -> Floats:
    """`shares` are the probabilities of each post's acts by its words alone."""
    parent = forest.parent
    asked = forest.nearest_above((shares[:, QUESTION] > 0.5) | (parent == NONE))
    by_asker = forest.is_by(asked)
    asking = shares[:, [QUESTION]]
    replying = shares[:, [QUESTION, ANSWER, CLARIFY, SOLVED, OTHER]]
    returns = forest.is_by(forest.grandparent) & ~forest.is_by(parent)
    return stack_measures(
        [
            shares,
            pick(shares, parent),
            pick(replying, forest.grandparent),
            pick(shares, forest.own_previous),
            pick(replying, forest.own_next),
            pick(replying, forest.quoted),
            pick(asking, forest.first),
            pick(asking, asked) * np.stack([by_asker, ~by_asker], axis=1),
            by_asker,
            forest.is_by(parent, asked),
            (asked == parent) & (parent != NONE),
            scaled((forest.depth - forest.depth[asked]) * (asked != NONE)),
            most(shares, parent, returns),
            most(shares, parent, ~returns & ~forest.is_by(parent)),
            most(replying, parent, forest.is_by(parent)),
            most_before(replying, forest.speaker),
            most_before(replying, forest.first),
            most_before(shares, forest.first, backwards=True),
        ]
    )
