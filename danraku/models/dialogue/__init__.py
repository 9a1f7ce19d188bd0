"""The models that read a thread: what each post does, and which reply answers a question best."""
