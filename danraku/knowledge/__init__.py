"""The store, threads, questions and answers, search and exports."""
