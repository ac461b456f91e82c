"""Time each format and option of the command on one line, on many short lines, on one long line and on a book.

python benchmarks/features.py
"""

import argparse
import csv
import json
import tempfile
from collections.abc import Iterator
from html import escape
from pathlib import Path

import docx
from timing import WARRAQ_COMMAND, measure_process, split_short_lines, write_texts

_TEXT_NAMES = {"transliterate": "literary", "diacritize": "arabic"}
_FLAGS = {
    "transliterate": ("--json", "--vowels", "--no-keep-hebrew", "--citations", "--edition"),
    "diacritize": ("--json", "--pausal"),
}
_LINES_PER_FILE = 20


def write_formats(lines: list[str], directory: Path) -> list[Path]:
    """Write `lines` to `directory` in each file format, and return the paths.

    Args:
        lines: The lines of the text.
        directory: An existing directory.

    Returns:
        One path for each format.
    """
    paragraphs = "".join(f"<p>{escape(line)}</p>\n" for line in lines)
    contents = {
        "txt": "\n".join(lines),
        "md": "\n\n".join(lines),
        "html": f"<html><body>{paragraphs}</body></html>",
        "xml": f"<TEI><text><body>{paragraphs}</body></text></TEI>",
        "json": json.dumps({"text": lines}, ensure_ascii=False),
        "jsonl": "\n".join(json.dumps({"text": line}, ensure_ascii=False) for line in lines),
    }
    for extension, content in contents.items():
        (directory / f"input.{extension}").write_text(content, encoding="utf-8")
    with (directory / "input.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(lines)])
    document = docx.Document()
    for line in lines:
        document.add_paragraph(line)
    document.save(str(directory / "input.docx"))
    return [directory / f"input.{extension}" for extension in (*contents, "csv", "docx")]


def list_commands(command: str, lines: list[str], directory: Path) -> Iterator[tuple[str, list[str | Path]]]:
    """Write `lines` to `directory`, and yield each feature's name with the arguments that use it.

    Args:
        command: The subcommand to measure.
        lines: The lines of the text.
        directory: An existing directory.

    Yields:
        (feature name, command arguments) pairs.
    """
    for path in write_formats(lines, directory):
        yield path.suffix, [command, path]
    text_path = directory / "input.txt"
    for flag in _FLAGS[command]:
        yield flag.removeprefix("--"), [command, text_path, flag]
    yield "review", ["review", text_path, "-o", directory / "page.html"]
    yield "romanize", ["romanize", text_path]

    files_directory = directory / "files"
    files_directory.mkdir()
    for start in range(0, len(lines), _LINES_PER_FILE):
        content = "\n".join(lines[start : start + _LINES_PER_FILE])
        (files_directory / f"{start}.txt").write_text(content, encoding="utf-8")
    yield "directory", [command, files_directory, "-o", directory / "output", "--any-script"]


def main() -> None:
    """Run the benchmark that the command line selects, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--task", choices=_TEXT_NAMES, default="transliterate")
    parser.add_argument("--megabytes", type=float, default=0.5, help="of text, which repeats past 1 (default: 0.5)")
    parser.add_argument("--only", nargs="+", metavar="FEATURE", help="such as .txt, json or review")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--cpu-time", action="store_true", help="report CPU time, for a machine that is not idle")
    arguments = parser.parse_args()

    cells_by_feature: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as directory:
        write_texts(Path(directory))
        text = Path(directory, f"{_TEXT_NAMES[arguments.task]}.txt").read_text(encoding="utf-8")
        text = text * int(arguments.megabytes) + text[: int(arguments.megabytes % 1 * len(text))]
        short_lines = split_short_lines(text)
        layouts = {
            "one line": short_lines[:1],
            "short lines": short_lines,
            "one long line": [" ".join(short_lines)],
            "a book": text.split("\n"),
        }
        for layout, lines in layouts.items():
            Path(directory, layout).mkdir()
            for feature, command in list_commands(arguments.task, lines, Path(directory, layout)):
                if arguments.only and feature not in arguments.only:
                    continue
                measurement = measure_process(*WARRAQ_COMMAND, *command, core_count=arguments.cores)
                seconds = measurement.cpu_seconds if arguments.cpu_time else measurement.seconds
                cells_by_feature.setdefault(feature, []).append(f"{seconds:.1f} s {measurement.peak_megabytes:4.0f} MB")
    for feature, cells in {"": list(layouts), **cells_by_feature}.items():
        print(f"{feature:<16}" + "".join(f"{cell:>18}" for cell in cells))


if __name__ == "__main__":
    main()
