"""Bytes to Message: mailboxes, MIME, charsets, headers and HTML."""
