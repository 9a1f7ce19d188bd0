"""Whether one answer settles two questions."""
