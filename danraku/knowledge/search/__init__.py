"""Search, duplicate questions and repeated statements."""
