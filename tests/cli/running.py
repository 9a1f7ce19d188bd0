import subprocess
import sys


def run(*arguments, stdin=b"", cwd=None):
    command = [sys.executable, "-m", "danraku", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, cwd=cwd, timeout=300)
