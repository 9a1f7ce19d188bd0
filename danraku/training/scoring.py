"""Scores records against labels, with confidence intervals from resampling whole threads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from danraku.filters.record import CONTENT, OWN_TEXT, Record, zones_by_line
from danraku.training.labels import Example

_COARSE = {"list": "prose", "closing": "signature"}
_RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Score:
    value: float
    low: float
    high: float
    count: int

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f}–{self.high:.3f})"


def ratio_score(by_thread: Sequence[Sequence[float]]) -> Score:
    """The ratio of the sums of (hits, tries) pairs, with its 95% bootstrap interval."""
    pairs = np.array(by_thread, np.float64)
    random = np.random.default_rng(0)
    sums = np.array([pairs[random.integers(len(pairs), size=len(pairs))].sum(axis=0) for _ in range(_RESAMPLES)])
    low, high = np.quantile(sums[:, 0] / sums[:, 1], (0.025, 0.975))
    hits, tries = pairs.sum(axis=0)
    return Score(float(hits / tries), float(low), float(high), int(tries))


def calibration_error(probabilities: Sequence[float], outcomes: Sequence[bool]) -> float:
    """The expected calibration error over ten bins of equal width."""
    bins = np.minimum(np.array(probabilities) * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, np.subtract(probabilities, outcomes))).sum() / len(bins))


def score_records(examples: Sequence[Example], records: Sequence[Record]) -> dict[str, Score]:
    """A measure that has no label is left out."""
    tallies: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    for example, record in zip(examples, records, strict=True):
        for measure, hits, tries in _outcomes(example, record):
            if tries:
                tally = tallies[measure][example.thread]
                tally[0] += hits
                tally[1] += tries
    return {measure: ratio_score(list(threads.values())) for measure, threads in sorted(tallies.items())}


def hits_of(examples: Sequence[Example], records: Sequence[Record], measure: str) -> list[int]:
    """For each message, how much of one measure is right."""
    outcomes = map(_outcomes, examples, records)
    return [sum(hits for name, hits, tries in each if name == measure and tries) for each in outcomes]


def break_calibration_error(examples: Sequence[Example], records: Sequence[Record]) -> float | None:
    judged = [
        (each["probability"], verdict == "join")
        for example, record in zip(examples, records, strict=True)
        for each in record["breaks"]
        if (verdict := example.label.get("breaks", {}).get(each["line"]))
    ]
    return calibration_error(*zip(*judged, strict=True)) if judged else None


def _outcomes(example: Example, record: Record) -> Iterator[tuple[str, int, int]]:
    label, found = example.label, zones_by_line(record["zones"])
    filled = [number for number, line in enumerate(record["body"].split("\n"), 1) if line.strip()]
    wanted = zones_by_line(label.get("zones", []))
    for line in filled:
        if zone := wanted.get(line):
            if not example.coarse:
                yield "zone_accuracy", zone == found[line], 1
            yield "coarse_zone_accuracy", _COARSE.get(zone, zone) == _COARSE.get(found[line], found[line]), 1
            yield "content_kept", found[line] in CONTENT, zone in CONTENT
            yield "noise_removed", found[line] not in CONTENT, zone not in OWN_TEXT
    joined = {each["line"]: each["joined"] for each in record["breaks"]}
    for above, line in pairwise(filled):
        if verdict := label.get("breaks", {}).get(line):
            should, did = verdict == "join", joined.get(line, found[above] == found[line] == "code")
            yield "break_accuracy", should == did, 1
            yield "break_f1", 2 * (should and did), should + did
    if key := label.get("key"):
        first, last = record["key"] or (0, 0)
        yield "key_accuracy", first <= key[1] and key[0] <= last and last - first <= key[1] - key[0] + 2, 1
