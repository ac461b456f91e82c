"""No run loses, exposes or silently skips a file."""

import os
import signal
import stat
import sys
from pathlib import Path

import pytest

from warraq.cli.file_converter import FileConverter
from warraq.cli.main import main
from warraq.documents.output_files import atomic_output_path

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions, links and signals")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files({"a.txt": "וצל"})


def write_files(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())


def read_files(directory="."):
    paths = [path for path in Path(directory).rglob("*") if path.is_file()]
    return {str(path.relative_to(directory)): path.read_bytes().decode() for path in paths}


def run_transliterate(command_line):
    return main(["transliterate", "--no-progress", "--no-marks", *command_line.split()])


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("a.txt -o a.txt", "would be overwritten"),
        ("a.txt -o .", "would be overwritten"),
        ("a.txt -o link.txt", "would be overwritten"),
        ("a.txt --glossary names.txt -o names.txt", "would be overwritten"),
        ("in -o in", "would be overwritten"),
        ("in -o in/vol2", "would be overwritten"),
        ("in/x.txt in/vol2/x.txt -o out", "same name"),
        ("a.txt -o protected.txt", "write-protected"),
        ("a.csv -o out.xlsx", "contradicts"),
        ("a.csv -o out.tsv", "contradicts"),
        ("a.txt -o out.pdf", "contradicts"),
        ("a.csv --json -o out.csv", "contradicts"),
        ("a.csv --format csv -o out.docx", "contradicts"),
    ],
)
def test_destructive_output_is_rejected_before_any_write(capsys, command_line, message):
    write_files({"in/a.txt": "מן", "in/x.txt": "וצל", "in/vol2/x.txt": "כתאב", "names.txt": "מן\tمن"})
    write_files({"a.csv": "וצל", "protected.txt": "old"})
    Path("protected.txt").chmod(0o444)
    Path("link.txt").symlink_to("a.txt")
    files = read_files()
    assert run_transliterate(command_line) == 1
    assert message in capsys.readouterr().err
    assert read_files() == files


@pytest.mark.parametrize(("stream", "mode", "command_line"), [("stdin", "r", "-o a.txt"), ("stdout", "a", "a.txt")])
def test_redirected_stream_counts_as_its_file(monkeypatch, stream, mode, command_line):
    with Path("a.txt").open(mode) as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        assert run_transliterate(command_line) == 1
    assert read_files() == {"a.txt": "וצל"}


def test_output_directory_inside_the_input_can_be_written_again(capsys):
    for _ in range(2):
        assert run_transliterate(". -o out") == 0
        assert read_files() == {"a.txt": "וצל", "out/a.txt": "وصل"}
    assert not capsys.readouterr().err
    write_files({"out/source.txt": "מן"})
    assert run_transliterate(". -o out") == 0
    assert "source.txt" in capsys.readouterr().err


def test_directory_walk_follows_links_and_reports_the_rest(capsys):
    write_files({"in/a.TXT": "וצל", "in/old.doc": "", "in/.git/b.txt": "וצל", "elsewhere/c.json": '["וצל"]'})
    Path("in/linked").symlink_to("../elsewhere")
    Path("in/loop").symlink_to(".")
    Path("in/broken").symlink_to("missing")
    assert run_transliterate("in -o out") == 1
    assert read_files("out") == {"a.TXT": "وصل", "linked/c.json": '["وصل"]'}
    warning, error = capsys.readouterr().err.splitlines()
    assert "old.doc" in warning
    assert "in/broken" in error


def test_unreadable_directory_is_an_error(monkeypatch, capsys):
    write_files({"in/a.txt": "וצל", "in/private/b.txt": "וצל"})
    list_directory = Path.iterdir

    # Permissions would not stop root.
    def deny_private_directory(path):
        if path.name == "private":
            raise PermissionError(13, "Permission denied")
        return list_directory(path)

    monkeypatch.setattr(Path, "iterdir", deny_private_directory)
    assert run_transliterate("in -o out") == 1
    assert capsys.readouterr().err == "warraq: in/private: Permission denied\n"
    assert read_files("out") == {"a.txt": "وصل"}


@pytest.mark.parametrize(("input_mode", "old_mode"), [(0o600, None), (0o400, None), (0o600, 0o644), (0o644, 0o600)])
def test_output_mode_is_no_wider_than_the_input_or_the_replaced_file(input_mode, old_mode):
    Path("a.txt").chmod(input_mode)
    if old_mode:
        Path("out.txt").touch(old_mode)
    assert run_transliterate("a.txt -o out.txt") == 0
    assert stat.S_IMODE(Path("out.txt").stat().st_mode) == 0o600


def test_failure_keeps_the_earlier_output():
    write_files({"out.txt": "earlier"})
    Path("a.txt").write_bytes("וצל".encode() + b" " * 100_000 + b"\xff")
    assert run_transliterate("a.txt -o out.txt") == 1
    assert Path("out.txt").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["a.txt", "out.txt"]


@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGHUP"])
def test_termination_removes_the_temporary_file(monkeypatch, signal_name):
    signal_number = getattr(signal, signal_name)

    def convert_until_terminated(*arguments):
        yield "partial text"
        assert len(read_files()) == 2
        signal.raise_signal(signal_number)

    monkeypatch.setattr(FileConverter, "_convert", convert_until_terminated)
    previous_handler = signal.signal(signal_number, signal.SIG_DFL)
    try:
        with pytest.raises(SystemExit) as exit_info:
            run_transliterate("a.txt -o out.txt")
    finally:
        signal.signal(signal_number, previous_handler)
    assert exit_info.value.code == 128 + signal_number
    assert [path.name for path in Path().iterdir()] == ["a.txt"]


def test_directory_appears_only_when_complete():
    with pytest.raises(RuntimeError), atomic_output_path(Path("model")) as temporary_path:
        write_files({temporary_path / "config.json": "{}"})
        raise RuntimeError
    assert read_files() == {"a.txt": "וצל"}
    with atomic_output_path(Path("model")) as temporary_path:
        write_files({temporary_path / "config.json": "{}"})
    assert read_files() == {"a.txt": "וצל", "model/config.json": "{}"}
