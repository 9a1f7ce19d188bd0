"""The tokeniser, features, prediction and the shipped weights."""
