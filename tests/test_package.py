import subprocess
import sys
from pathlib import Path

from warraq import checkpoint_path


def get_directory_size(directory):
    return sum(path.stat().st_size for path in directory.rglob("*"))


def test_api_does_not_import_torch():
    code = "import sys, warraq; warraq.transliterate('שי', vowels=True); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_checkpoints_are_within_size_limits():
    transliterator_directory = Path(checkpoint_path("transliterator"))
    assert get_directory_size(transliterator_directory) <= 20_000_000
    assert get_directory_size(transliterator_directory.parent) <= 60_000_000
