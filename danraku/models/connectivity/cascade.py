"""The five steps of section 3.1: the first cue found decides, and a break with none is kept."""

from typing import NamedTuple

from danraku.models.connectivity import cues
from danraku.models.connectivity.features import worded
from danraku.models.connectivity.sentence import Gap


class Verdict(NamedTuple):
    step: int
    joined: bool
    reason: str


def judge(gap: Gap) -> Verdict:
    before, after = gap.before, gap.after
    if cue := cues.greeting(before):
        return Verdict(1, False, worded("greeting before", [cue]))
    if cue := cues.linking_conjunction(after):
        return Verdict(2, True, worded("conjunction", [cue]))
    if cue := cues.turning_conjunction(after):
        return Verdict(2, False, worded("conjunction", [cue]))
    if cue := cues.demonstrative(after) or cues.backward_reference(after):
        return Verdict(3, True, worded("backward", [cue]))
    if cue := cues.forward_reference(before):
        return Verdict(3, True, worded("forward", [cue]))
    if terms := gap.shared_terms:
        return Verdict(4, True, worded("term", terms))
    return Verdict(5, False, "no cue links the two sentences")
