"""Message to Record: pure steps with no I/O, a batch at a time."""
