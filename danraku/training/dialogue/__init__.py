"""Fits and scores the dialogue models."""
