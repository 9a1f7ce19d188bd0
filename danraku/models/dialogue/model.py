"""The dialogue models, kept together in one file. `danraku.training.dialogue` fits them."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Final

from danraku.models.dialogue.judge import Judge, Linear
from danraku.models.dialogue.wording import WordingModel
from danraku.models.network import Network
from danraku.models.trees import Trees
from danraku.models.weights import SHIPPED, load_arrays, part_of, save_arrays

PATH: Final = SHIPPED / "dialogue.npz"


@dataclass(frozen=True)
class DialogueModel:
    wording: WordingModel
    purposes: Network
    """From `purposes.sentences_of`."""
    acts: Judge
    """From `context.act_rows`: the probability of each act."""
    answers: Linear
    """From `replies.answer_rows`: the log odds that a reply is the best answer, against there being none."""
    supersedes: Linear
    """From `replies.follow_up_rows`: that a post corrects, withdraws or updates its author's earlier answer."""
    settles: Linear
    """From `replies.settling_rows`: that an asker's next question also says that the last is settled."""

    @classmethod
    def load(cls, path: Path) -> "DialogueModel":
        arrays = load_arrays(path)
        return cls(
            WordingModel(*(arrays[field.name] for field in fields(WordingModel))),
            Network(part_of(arrays, "purposes.")),
            Judge(Linear(arrays["acts"]), Trees.from_arrays(arrays, "acts.")),
            Linear(arrays["answers"]),
            Linear(arrays["supersedes"]),
            Linear(arrays["settles"]),
        )

    def save(self, path: Path) -> None:
        linear = {
            "acts": self.acts.linear.weights,
            "answers": self.answers.weights,
            "supersedes": self.supersedes.weights,
            "settles": self.settles.weights,
        }
        purposes = {f"purposes.{name}": array for name, array in self.purposes.arrays.items()}
        save_arrays(path, vars(self.wording) | purposes | linear | self.acts.trees.to_arrays("acts."), compress=False)


@cache
def shipped_model() -> DialogueModel:
    return DialogueModel.load(PATH)
