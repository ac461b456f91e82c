"""Print the table of docs/speed.md: Warraq against the fastest other diacritizer, and against its first release.

python benchmarks/speed.py PEER_PYTHON BASELINE_CHECKOUT
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from timing import BENCHMARKS_DIRECTORY, WARRAQ_COMMAND, Measurement, measure_process, write_texts

PEER = "text2tashkeel-int8"
BASELINE = "Warraq 0.1.0"
_TEXTS = {
    "arabic": ("diacritize", "Vocalise 1 MB"),
    "literary": ("transliterate", "Transliterate 1 MB of literary text"),
    "geniza": ("transliterate", "Transliterate 1 MB of Geniza text"),
}


class Comparison(NamedTuple):
    """One row of the table. `measure` and `measure_reference` each start a process."""

    name: str
    measure: Callable[[], Measurement]
    reference_name: str
    measure_reference: Callable[[], Measurement]


def measure_latency(python: str, system: str, input_path: Path) -> Measurement:
    """Return the median cost of one line, as `latency.py` measures it under the interpreter `python`.

    Args:
        python: The path of the interpreter.
        system: The name that `latency.py` takes.
        input_path: The file of lines.

    Returns:
        The measurement for one line.
    """
    process = measure_process(python, BENCHMARKS_DIRECTORY / "latency.py", system, input_path=input_path)
    seconds, cpu_seconds = map(float, process.output.split())
    return process._replace(seconds=seconds, cpu_seconds=cpu_seconds)


def list_comparisons(peer_python: str, baseline: Path, directory: Path) -> Iterator[Comparison]:
    """List the rows for the texts in `directory`. A measurement that several rows share is made once.

    Args:
        peer_python: The interpreter that has the peers installed.
        baseline: A checkout of the release to compare with.
        directory: The output directory of `texts.py`.

    Yields:
        One comparison for each row of the table.
    """

    def prepare_command(
        *arguments: str | Path, core_count: int = 1, checkout: Path | None = None
    ) -> Callable[[], Measurement]:
        return cache(partial(measure_process, *WARRAQ_COMMAND, *arguments, core_count=core_count, checkout=checkout))

    def compare_with_baseline(name: str, *arguments: str | Path) -> Comparison:
        return Comparison(name, prepare_command(*arguments), BASELINE, prepare_command(*arguments, checkout=baseline))

    arabic = directory / "arabic.txt"
    for text_name, (command, name) in _TEXTS.items():
        path = directory / f"{text_name}.txt"
        arguments = command, path, "--no-progress"
        plain = compare_with_baseline(name, *arguments)
        if path == arabic:
            measure_peer = partial(
                measure_process, peer_python, BENCHMARKS_DIRECTORY / "peer.py", PEER, input_path=path
            )
            plain = plain._replace(reference_name=PEER, measure_reference=measure_peer)
        yield plain
        yield Comparison(f"{name}, two cores", prepare_command(*arguments, core_count=2), "one core", plain.measure)
        yield Comparison(f"{name}, `--json`", prepare_command(*arguments, "--json"), "the plain run", plain.measure)
        if text_name != "geniza":
            review = prepare_command("review", path, "-o", directory / "review.html")
            yield Comparison(f"{name}, `warraq review`", review, "the plain run", plain.measure)

    measure_peer_line = cache(partial(measure_latency, peer_python, PEER, arabic))
    for interface, system in (("API", "diacritize"), ("pipeline", "diacritization")):
        measure_line = partial(measure_latency, sys.executable, system, arabic)
        yield Comparison(f"Vocalise one line, {interface}, model loaded", measure_line, PEER, measure_peer_line)

    yield compare_with_baseline("Align the Guide", "align", directory / "guide.txt", directory / "guide-edition.txt")
    lstm_arguments = "diacritize", directory / "arabic-short.txt", "--model", "lstm-attention", "--no-progress"
    yield compare_with_baseline("Vocalise 0.1 MB with `lstm-attention`", *lstm_arguments)


def format_seconds(seconds: float) -> str:
    """Return `seconds` with its unit, which is milliseconds for short times.

    Args:
        seconds: A duration.

    Returns:
        The duration with one decimal.
    """
    return f"{seconds:.1f} s" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def main() -> None:
    """Run the benchmark that the command line selects, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer_python", help="an interpreter that has text2tashkeel, as pinned in peers.txt")
    parser.add_argument("baseline", type=Path, help="a checkout of commit e735106")
    parser.add_argument("--only", metavar="TEXT", default="", help="measure only the rows whose name contains this")
    parser.add_argument("--cpu-time", action="store_true", help="report CPU time, for a machine that is not idle")
    arguments = parser.parse_args()
    if not (arguments.baseline / "warraq" / "__main__.py").is_file():
        parser.error(f"baseline must be a checkout of commit e735106, but {arguments.baseline} has no warraq package")

    print("| Measurement | Time | Peak memory | Reference | Its time | Speed-up |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as directory:
        write_texts(Path(directory))
        for comparison in list_comparisons(arguments.peer_python, arguments.baseline.resolve(), Path(directory)):
            if arguments.only not in comparison.name:
                continue
            measurements = comparison.measure(), comparison.measure_reference()
            seconds, reference_seconds = (
                measurement.cpu_seconds if arguments.cpu_time else measurement.seconds for measurement in measurements
            )
            cells = [
                comparison.name,
                format_seconds(seconds),
                f"{measurements[0].peak_megabytes:.0f} MB",
                comparison.reference_name,
                format_seconds(reference_seconds),
                f"{reference_seconds / seconds:.2f}",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
