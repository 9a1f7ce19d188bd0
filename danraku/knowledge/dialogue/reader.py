"""The one way from posts to readings: turns, acts, outline, answers."""

from collections.abc import Sequence

from danraku.knowledge.dialogue.assembly import Assembler
from danraku.knowledge.dialogue.reading import ThreadReading
from danraku.knowledge.dialogue.turns import turns_of
from danraku.knowledge.posts import Post
from danraku.models.dialogue.context import act_rows
from danraku.models.dialogue.forest import Forest
from danraku.models.dialogue.model import DialogueModel, shipped_model
from danraku.models.dialogue.outline import Outline
from danraku.models.dialogue.purposes import Purposes, purpose_table, sentences_of
from danraku.models.dialogue.replies import answer_rows, best_chances, follow_up_rows, settling_rows
from danraku.models.dialogue.turn import ACTS, Turn
from danraku.models.dialogue.wording import Wording
from danraku.parallel import batches


def read_threads(threads: Sequence[Sequence[Post]], model: DialogueModel | None = None) -> list[ThreadReading]:
    readings = [ThreadReading(["other"] * len(posts), []) for posts in threads]
    spoken = ((reading, turns) for posts, reading in zip(threads, readings, strict=True) if (turns := turns_of(posts)))
    for batch in batches(spoken, lambda each: sum(turn.characters for turn in each[1].values())):
        _read(batch, model or shipped_model())
    return readings


def read_thread(posts: Sequence[Post]) -> ThreadReading:
    return read_threads([posts])[0]


def outline_of(forest: Forest, model: DialogueModel) -> Outline:
    wording = Wording(forest.turns, forest.parent)
    scores = model.wording.scores(wording)
    purposes = Purposes(purpose_table(model.purposes, sentences_of(forest.turns, wording.roles)))
    shares = model.acts.probabilities(act_rows(forest, wording, scores, purposes))
    return Outline(forest, wording, scores, purposes, shares)


def _read(batch: Sequence[tuple[ThreadReading, dict[int, Turn]]], model: DialogueModel) -> None:
    outline = outline_of(Forest([list(turns.values()) for _, turns in batch]), model)
    supersedes = model.supersedes.probabilities(follow_up_rows(outline))
    chances = best_chances(outline, model.answers.scores(answer_rows(outline, supersedes))[:, 0])
    places = [(reading, position) for reading, turns in batch for position in turns]
    settles = model.settles.probabilities(settling_rows(outline))
    assembler = Assembler(outline, [position for _, position in places], chances, supersedes, settles)
    for row, (reading, position) in enumerate(places):
        reading.acts[position] = ACTS[outline.acts[row]]
        if outline.asks[row]:
            reading.questions.append(assembler.question(row))
