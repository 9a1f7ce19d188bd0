"""Stands in for the library, so that the tests need neither PyTorch nor a download. It knows two meanings."""

import re

import numpy as np

MEANINGS = ["printer|印刷", "会議|meeting"]
encoded = []


class SentenceTransformer:
    def __init__(self, name, local_files_only=False):
        if name == "missing":
            raise OSError("no such model\nand a long explanation")

    def encode(self, texts, normalize_embeddings, show_progress_bar):
        encoded.extend(texts)
        return np.array([[bool(re.search(each, text)) for each in MEANINGS] for text in texts], dtype=np.float32)
