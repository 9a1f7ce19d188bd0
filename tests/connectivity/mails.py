"""Small mails for the tests of the paragraph paper."""

from danraku.mail.message import Message
from danraku.models.connectivity.sentence import Gap, Sentence
from danraku.models.tokenizer import get_tokenizer
from danraku.training.labels import Example, MarkedLine, label_from_lines


def gap_of(*texts, at=1, engine="fugashi", quoted=()):
    return Gap([Sentence(text, get_tokenizer(engine)) for text in texts], at, frozenset(quoted))


def example_of(name, *lines, parent=None, act="question"):
    """A string is a line of prose, or a blank one."""
    marked = [MarkedLine(line, "prose" if line else None) if isinstance(line, str) else line for line in lines]
    message = Message("\n".join(line.text for line in marked) + "\n", message_id=name, in_reply_to=parent)
    return Example(message, label_from_lines(name, marked) | {"act": act}, parent or name)


def thread_of(number, *, flipped=False):
    """A question that has every feature, with one break to join and two to keep; and its reply."""
    name = f"{number}@example.org"
    question = example_of(
        name,
        MarkedLine("はじめまして。", "greeting"),
        "",
        MarkedLine("Postfixが起動しません。", "prose", joined=flipped, is_key=True),
        "",
        MarkedLine("しかし上記のPostfixは昨日まで動いていました。", "prose", joined=not flipped),
        "",
        MarkedLine(f"ところで、次の会合は{number}日ですか。", "prose", joined=flipped),
    )
    quote = MarkedLine("> Postfixが起動しません。", "quote")
    return [question, example_of(f"re.{name}", quote, "ログを見てください。", parent=name, act="answer")]
