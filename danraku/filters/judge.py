"""Runs the zone and break models over documents, a bounded number of lines at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from danraku.filters.methods import Method
from danraku.filters.record import ZONES, Break, Correction, ZoneRun
from danraku.filters.zones import blocks_by_message, choose_zones, correct_zones
from danraku.models.break_features import break_features, find_breaks
from danraku.models.lines import Document, Lines
from danraku.models.network import Floats, sigmoid, softmax
from danraku.models.text_model import TextModel
from danraku.models.zone_features import zone_rows
from danraku.parallel import batches

LINES_AT_ONCE = 4000
"""Of one message. With the two limits on a batch below, it bounds memory."""
_BATCH_LINES, _BATCH_CHARACTERS = 25_000, 800_000

# glibc hands big arrays back to the kernel, which then clears their pages anew for every batch: a sixth of the time.
# Freeing one block raises that threshold to the block's size (mallopt(3), M_MMAP_THRESHOLD). It is never touched.
np.empty(30 << 20, np.uint8)

Task = tuple[Document, Correction | None]


@dataclass(slots=True)
class Judgement:
    blocks: list[ZoneRun]
    breaks: list[Break]


def _weight(task: Task) -> int:
    return max(task[0].characters, len(task[0].lines) * (_BATCH_CHARACTERS // _BATCH_LINES))


@dataclass(frozen=True, slots=True)
class Judge:
    model: TextModel
    method: Method
    threshold: float

    def judge(self, tasks: Sequence[Task]) -> list[Judgement]:
        short = (task for task in tasks if len(task[0].lines) <= LINES_AT_ONCE)
        grouped = batches(short, _weight, most=_BATCH_LINES, most_size=_BATCH_CHARACTERS)
        judged = chain.from_iterable(map(self._at_once, grouped))
        return [self._in_windows(*task) if len(task[0].lines) > LINES_AT_ONCE else next(judged) for task in tasks]

    def zone_shares(self, lines: Lines) -> Floats:
        return softmax(self.model.zones.scores(zone_rows(lines)))

    def _in_windows(self, document: Document, correction: Correction | None) -> Judgement:
        """Each window opens with the last line of the one before, zone and all, so no break falls between two."""
        whole = Judgement([], [])
        for start in range(0, len(document.lines), LINES_AT_ONCE):
            end = start + LINES_AT_ONCE
            settled = [each for each in document.settled if each[0] < end and each[1] >= start]
            if whole.blocks:
                _, last, zone = whole.blocks[-1]
                start = last - 1
                settled.append((start, last, ZONES.index(zone)))
            (part,) = self._at_once([(replace(document, settled=settled, start=start, end=end), correction)])
            if whole.blocks:
                part.blocks[0] = (whole.blocks.pop()[0], *part.blocks[0][1:])
            whole.blocks += part.blocks
            whole.breaks += part.breaks
        return whole

    def _at_once(self, tasks: Sequence[Task]) -> list[Judgement]:
        documents, corrections = [task[0] for task in tasks], [task[1] for task in tasks]
        if not any(any(map(str.strip, document.lines[document.start : document.end])) for document in documents):
            return [Judgement([], []) for _ in documents]
        lines = Lines(documents)
        shares = self.zone_shares(lines)
        zones = choose_zones(lines, shares)
        correct_zones(lines, zones, corrections)
        blocks = blocks_by_message(lines, zones)
        judgements = [Judgement(each, []) for each in blocks]
        found = find_breaks(lines, zones)
        if not len(found.after):
            return judgements

        places = list(zip(lines.message[found.after].tolist(), lines.number[found.after].tolist(), strict=True))
        if self.method == "default":
            probabilities = sigmoid(self.model.breaks.scores(break_features(lines, found, shares).rows())[:, 0])
        else:
            from danraku.filters.paper_breaks import paper_probabilities

            bodies = [document.lines for document in documents]
            probabilities = np.array(paper_probabilities(self.method, bodies, blocks, places))
        # Never quite 0 or 1, so that a threshold of 0 joins every break and one of 1 joins none.
        rounded = probabilities.astype(np.float64).round(3).clip(0.001, 0.999).tolist()
        for (message, line), probability in zip(places, rounded, strict=True):
            joined = probability > self.threshold
            if (correction := corrections[message]) and line in correction.joined:
                joined = correction.joined[line]
                probability = float(joined)
            judgements[message].breaks.append({"line": line, "joined": joined, "probability": probability})
        return judgements
