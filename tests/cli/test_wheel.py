import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_runs_outside_the_checkout_with_all_its_files(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = set(wheel.namelist())
    files = (path for path in (ROOT / "danraku").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    assert {path.relative_to(ROOT).as_posix() for path in files} <= packed

    script = "import danraku, sys; print(danraku.__file__, danraku.normalize(sys.stdin.buffer.read())['text'])"
    output = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", script],
        input=(ROOT / "examples/question.eml").read_bytes(),
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
    ).decode()
    assert output.startswith(str(tmp_path / "site"))
    assert "途中で止まるようになりました。" in output
