"""How blobs are stored: Zstandard with a checksum, around raw mail or JSON. A damaged blob raises DataError."""

import threading
from typing import Any

import orjson
import zstandard

from danraku.errors import DataError

# What most blobs repeat, so that each need not spell it out. Stored blobs point into these bytes: never change them.
_COMMON = (
    "Return-Path: <>\r\nDelivered-To: \r\nReceived: from localhost (localhost [127.0.0.1])"
    "\r\n\tby  (Postfix) with ESMTP id "
    "\r\nDKIM-Signature: v=1; a=rsa-sha256; c=relaxed/relaxed;\r\nAuthentication-Results: \r\nX-Mailer: \r\nReply-To: "
    "\r\nX-Mailman-Version: \r\nPrecedence: list\r\nList-Unsubscribe: <mailto:\r\nList-Archive: <https://"
    "\r\nList-Post: \r\nList-Help: \r\nList-Subscribe: \r\nErrors-To: \r\nSender: "
    "\r\nContent-Type: multipart/alternative; boundary="
    '\r\nContent-Type: text/plain; charset="iso-2022-jp"\r\nContent-Transfer-Encoding: quoted-printable\r\n'
    "From: =?ISO-2022-JP?B?GyRC\nTo: \nSubject: =?UTF-8?B?\nDate:  +0900\nMessage-ID: <>\nIn-Reply-To: <>"
    "\nReferences: <>\nList-Id: <>\nMIME-Version: 1.0"
    "\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: base64\n\n"
    "いつもお世話になっております。ありがとうございます。よろしくお願いします。と思いますが、できませんでした。"
    "しています。のでしょうか。ことができます。ようになりました。という場合は、について確認してください。ではないですが、"
    '{"thread_id":"","subject":"","topic":"","list_id":"","lists":[""],"language":"en","key_sentence":"",'
    '"key_paragraph":0,"question":{"origin":{"id":"","message_id":"","date":"","url":null},"sections":[{"quote":null,'
    '"source":null,"paragraphs":[[""]]}],"by_asker":true,"confirmation":null,"superseded_by":null},"details":[],'
    '"answers":[{"origin":{"id":""]]}],"by_asker":false,"confirmation":"solved"}],"has_best":true,"status":"answered",'
    '"statements":[]}{"act":"question","lists":[""],"url":null}{"act":"answer","lists":[""],"url":null,"sources":{'
    '{"schema":1,"id":"","message_id":"","in_reply_to":null,"references":[],"list_id":"","subject":"Re: ","topic":"",'
    '"from":{"name":"","address":""},"date":"+09:00","url":null,"automatic":false,"language":"ja","charset":"utf-8",'
    '"attachments":[],"defects":[],"body":"","zones":[[1,1,"attribution"],[2,2,"quote"],[3,3,"prose"],"greeting"],'
    '"closing"],"signature"]],"breaks":[{"line":3,"joined":true,"probability":0.9},{"line":5,"joined":false,'
    '"probability":0.0}],"paragraphs":[{"text":"。","sentences":["。"],"lines":[1,1],"code":[]},{"text":"],"code":[]}],'
    '"text":"。","segments":[{"quote":null,"text":"。","lines":[1,1],"quote_lines":null}],"key":[1,1],"key_sentence":"'
).encode()


class _Codecs(threading.local):
    def __init__(self) -> None:
        common = zstandard.ZstdCompressionDict(_COMMON, zstandard.DICT_TYPE_RAWCONTENT)
        self.compressor = zstandard.ZstdCompressor(level=3, dict_data=common, write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor(dict_data=common)


_codecs = _Codecs()


def compress(data: bytes) -> bytes:
    return _codecs.compressor.compress(data)


def decompress(blob: bytes) -> bytes:
    try:
        return _codecs.decompressor.decompress(blob)
    except zstandard.ZstdError as error:
        raise DataError(f"the knowledge base holds a damaged row; `danraku check` names it ({error})") from error


def pack(value: object) -> bytes:
    return compress(orjson.dumps(value))


def unpack(blob: bytes) -> Any:
    return orjson.loads(decompress(blob))
