"""Reads a thread as a dialogue: what each post does, which posts ask, and which answer them.

Pure: the reading depends on the thread's posts alone, and is the same alone and in a batch. Posts are named by their
position in the thread. `danraku.knowledge.posts.build_threads` makes posts from records, with no database.

The store calls `read_threads` whenever a thread changes, in worker processes too, so its time must grow linearly with
a thread's length. A person's choice of best answer is applied afterwards, by the store.
"""

from danraku.knowledge.dialogue.reader import read_thread, read_threads
from danraku.knowledge.dialogue.reading import Answer, Confirmation, Question, Status, ThreadReading
from danraku.models.dialogue.turn import ACTS, Act

__all__ = [
    "ACTS",
    "Act",
    "Answer",
    "Confirmation",
    "Question",
    "Status",
    "ThreadReading",
    "read_thread",
    "read_threads",
]
