import re

from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.daemon import smtp_data
from danraku.daemon.smtp_data import DataDecoder, encode_data

awkward = st.lists(st.sampled_from([b"\r\n", b"\r", b"\n", b".", b"a", b"\xff"]), max_size=30).map(b"".join)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(awkward, awkward, st.integers(1, 8))
def test_data_is_read_the_same_in_any_pieces(text, following, size):
    mail = text + b"\r\n" if text else b""
    wire = re.sub(rb"(\A|\r\n)\.", rb"\1..", mail) + b".\r\n" + following
    decoder, received, position = DataDecoder(), b"", 0
    while decoder.rest is None:
        assert position < len(wire)
        received += decoder.feed(wire[position : position + size])
        position += size
    assert (received, decoder.rest + wire[position:]) == (mail, following)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(awkward, max_size=3), st.integers(1, 8))
def test_what_leaves_has_only_crlf_and_one_end(parts, size):
    expected = re.sub(rb"\r\n|\r|\n", b"\r\n", b"".join(parts))
    if expected and not expected.endswith(b"\r\n"):
        expected += b"\r\n"
    usual, smtp_data._PIECE = smtp_data._PIECE, size
    try:
        wire = b"".join(encode_data(parts))
    finally:
        smtp_data._PIECE = usual
    assert wire == re.sub(rb"(?m)^\.", b"..", expected) + b".\r\n"
