import pytest

from danraku.knowledge.dialogue.people import People


def meet(*senders):
    people = People()
    records = [
        {"from": {"name": name, "address": address}, "list_id": "users.example.org"} for name, address in senders
    ]
    return people, [people.meet(position, record) for position, record in enumerate(records)]


@pytest.mark.parametrize(
    "senders",
    [
        (("Ann Lee", "ann@example.org"), ("Lee, Ann", "lee@example.net")),
        (("山田 太郎", "taro@example.org"), ("Taro Yamada", "TARO@example.org")),
        (("山田　太郎", "a@example.org"), ("山田太郎＠自宅", "b@example.org")),
        (("Ann Lee via Users", "users@example.org"), ("Ann Lee", "ann@example.org")),
    ],
)
def test_one_person(senders):
    assert meet(*senders)[1] == [0, 0]


@pytest.mark.parametrize(
    "senders",
    [
        (("Ann Lee", "ann@example.org"), ("Bob Lee", "bob@example.org")),
        (("Ann via Users", "relay@example.org"), ("Bob via Users", "relay@example.org")),
        (("Ann", "users@example.org"), ("Bob", "users@example.org")),
        (("Ann", "noreply@example.org"), ("Bob", "noreply@example.org")),
        (("匿名", "a@example.org"), ("匿名", "b@example.org")),
        ((None, None), (None, None)),
        (("ann@example.org", "ann@example.org"), ("ann@example.net", "ann@example.net")),
    ],
)
def test_two_people(senders):
    assert meet(*senders)[1] == [0, 1]


def test_each_name_gets_the_words_up_to_the_next():
    people, _ = meet(("鈴木一郎", "s@example.org"), ("Bob Stone", "b@example.org"), ("同", "d@example.org"))
    assert people.named_in("先日の鈴木様の案は同様に不可、Bob's worked") == {
        0: "様の案は同様に不可、",
        1: "Bob's worked",
    }
    assert people.named_in("The stone is in 鈴木's garden") == {}
