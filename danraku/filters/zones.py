"""Gives each line its zone. A person's correction outranks a rule, and a rule outranks the model."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from danraku.filters.record import ZONES, Correction, ZoneRun
from danraku.filters.rules import settled_zones
from danraku.mail.message import Message
from danraku.models.arrays import Indices, changes
from danraku.models.lines import ATTRIBUTION, CODE, QUOTE, UNSETTLED, Document, Lines
from danraku.models.network import Floats

# Dropping an author's words is the worst error, so a line needs far less than even odds of being content to stay.
# The order is that of ZONES.
_CLAIM = np.array([1, 1, 1, 0.2, 0.2, 0.4, 0.4, 0.4, 0.4], np.float32)
_UNMARKED_QUOTE_CLAIM = 0.1
_REPLY_PREFIX = re.compile(r"\b(?:re|aw|fwd?|返信|転送)[\d^\[\]]*[:：]", re.IGNORECASE)


def document_of(message: Message) -> Document:
    lines = message.body.split("\n")
    is_reply = bool(message.in_reply_to or message.references or _REPLY_PREFIX.search(message.subject, 0, 60))
    sender = f"{message.sender['name'] or ''} {(message.sender['address'] or '').partition('@')[0]}"
    return Document(
        lines, len(message.body), message.topic, sender, is_reply, settled_zones(message.body, lines, is_reply)
    )


def choose_zones(lines: Lines, shares: Floats) -> Indices:
    """The zone of each line, from each row's probabilities."""
    claims = shares * _CLAIM
    claims[~lines.may_be_marked, QUOTE] *= _UNMARKED_QUOTE_CLAIM
    is_content = shares[:, : CODE + 1].sum(axis=1) >= claims[:, CODE + 1 :].sum(axis=1)
    chosen = np.where(is_content, shares[:, : CODE + 1].argmax(axis=1), CODE + 1 + shares[:, CODE + 1 :].argmax(axis=1))
    # A quote may open with its own header, but the unseen middle below that is what it introduces.
    zones = np.where(chosen == ATTRIBUTION, QUOTE, chosen)[lines.row]
    zones[lines.shown] = chosen
    return np.where(lines.settled == UNSETTLED, zones, lines.settled)


def correct_zones(lines: Lines, zones: Indices, corrections: Sequence[Correction | None]) -> None:
    for message, correction in enumerate(corrections):
        if correction and correction.zones:
            for index in np.flatnonzero(lines.message == message).tolist():
                if zone := correction.zones.get(int(lines.number[index])):
                    zones[index] = ZONES.index(zone)


def blocks_by_message(lines: Lines, zones: Indices) -> list[list[ZoneRun]]:
    """The runs of one zone with no blank line inside."""
    firsts = np.flatnonzero(lines.starts_message | changes(zones) | (lines.gap > 0))
    lasts = np.append(firsts[1:], len(zones)) - 1
    names = map(ZONES.__getitem__, zones[firsts].tolist())
    blocks = list(zip(lines.number[firsts].tolist(), lines.number[lasts].tolist(), names, strict=True))
    bounds = np.searchsorted(lines.message[firsts], np.arange(len(lines.documents) + 1)).tolist()
    return [blocks[start:end] for start, end in itertools.pairwise(bounds)]
