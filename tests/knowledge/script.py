"""A dialogue reader that goes by the first letter of the Message-ID, so that tests do not hang on a model.

q asks, a answers, d adds a detail, t confirms its parent, f says that its parent failed, c corrects its parent.
"""

from danraku.knowledge.dialogue import Answer, Question, ThreadReading

ACTS = {"q": "question", "a": "answer", "c": "answer", "d": "detail", "t": "solved", "f": "failed"}


def read_threads(threads):
    return [read_thread(posts) for posts in threads]


def read_thread(posts):
    reading, nearest, answers = ThreadReading([], []), [], {}
    for position, post in enumerate(posts):
        letter = (post.record["message_id"] or "q")[0]
        question = None if post.parent is None else nearest[post.parent]
        if letter == "q":
            reading.questions.append(question := Question(position, confidence=0.6))
        elif letter == "a" and question:
            question.answers.append(answers.setdefault(position, Answer(position)))
        elif letter == "d" and question:
            question.details.append(position)
        elif letter == "c" and post.parent in answers:
            answers[post.parent].superseded_by = position
        elif letter in "tf" and post.parent in answers:
            answers[post.parent].confirmation = ACTS[letter]
        reading.acts.append(ACTS.get(letter, "other"))
        nearest.append(question)
    for question in reading.questions:
        question.answers.sort(key=lambda answer: answer.confirmation != "solved")
        if question.answers:
            question.best = question.answers[0].post
            question.status = "solved" if question.answers[0].confirmation == "solved" else "answered"
    return reading
