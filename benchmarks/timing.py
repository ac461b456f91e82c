"""Time whole processes, on Linux. A child's peak memory includes its parent's, so this imports nothing large."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

BENCHMARKS_DIRECTORY = Path(__file__).resolve().parent
WARRAQ_COMMAND = (sys.executable, "-m", "warraq")

_WORDS_PER_LINE = 10
_READ_SIZE = 1 << 16


class Measurement(NamedTuple):
    """The cost of one process, and the last block of its standard output."""

    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: bytes


def measure_process(
    *command: str | Path, core_count: int = 1, input_path: Path | None = None, checkout: Path | None = None
) -> Measurement:
    """Run a command to its end, and exit if it fails.

    Args:
        *command: The program and its arguments.
        core_count: The number of cores that it may use.
        input_path: The file on its standard input.
        checkout: A checkout of Warraq 0.1.0, to import instead of the installed package.

    Returns:
        Its time, memory and output.
    """
    cores = sorted(os.sched_getaffinity(0))[:core_count]
    environment = os.environ | {"TT_ORT_THREADS": str(core_count), "PYTHONUTF8": "1"}
    environment.pop("OMP_NUM_THREADS", None)
    if checkout:
        environment["PYTHONPATH"] = str(checkout)
    start = time.perf_counter()
    with (
        Path(input_path or os.devnull).open("rb") as input_file,
        subprocess.Popen(
            command,
            stdin=input_file,
            stdout=subprocess.PIPE,
            env=environment,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        ) as process,
    ):
        assert process.stdout
        output = b""
        while block := process.stdout.read(_READ_SIZE):
            output = block
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(map(str, command))} failed with wait status {status}")
    return Measurement(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def write_texts(directory: Path) -> None:
    """Write the files of `texts.py` to `directory`, in a child process.

    Args:
        directory: The output directory.
    """
    measure_process(sys.executable, BENCHMARKS_DIRECTORY / "texts.py", directory)


def split_short_lines(text: str) -> list[str]:
    """Return `text` as lines of ten words.

    Args:
        text: The source of the words.

    Returns:
        The lines, of which the last may be shorter.
    """
    words = text.split()
    return [" ".join(words[start : start + _WORDS_PER_LINE]) for start in range(0, len(words), _WORDS_PER_LINE)]
