"""The content inside an opaque S/MIME signature (RFC 8551 3.5.2), which Outlook can send. It is not verified."""

_SIGNED_DATA = bytes.fromhex("06092a864886f70d010702")
_DATA = bytes.fromhex("06092a864886f70d010701")
_OCTETS, _OCTETS_IN_PIECES, _EXPLICIT = 0x04, 0x24, 0xA0
_MOST_PIECES = 100_000


def signed_content(ber: bytes) -> bytes:
    """Empty for encrypted or damaged data.

    RFC 5652 5.1: in SignedData only a version and the digest algorithms precede the content, which is the object
    identifier of plain data and an octet string, whole or in pieces.
    """
    found = ber.find(_DATA, 0, 300)
    if _SIGNED_DATA not in ber[:30] or found < 0:
        return b""
    position, pieces = found + len(_DATA), list[bytes]()
    while len(pieces) < _MOST_PIECES and len(header := ber[position : position + 2]) == 2:
        tag, length = header
        position += 2
        if length >= 0x80:
            digits = length - 0x80
            length = int.from_bytes(ber[position : position + digits])
            position += digits
        if tag == _OCTETS:
            pieces.append(ber[position : position + length])
            position += length
        elif pieces or tag not in (_EXPLICIT, _OCTETS_IN_PIECES) or position > found + 30:
            break
    return b"".join(pieces)
