"""One module for each command, named after it, whose `command` is a click command."""
