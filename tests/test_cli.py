"""`warraq transliterate` and `warraq diacritize`: options, encodings and messages."""

import json
import subprocess
import sys

import pytest
from conftest import DATA

import warraq
from warraq.cli.main import main


@pytest.fixture
def input_path(letter, tmp_path):
    path = tmp_path / "letter.txt"
    path.write_bytes(letter.encode())
    return path


def run_transliterate(*arguments):
    return main(["transliterate", "--no-progress", *map(str, arguments)])


def test_standard_input_goes_to_standard_output(letter):
    command = [sys.executable, "-m", "warraq", "transliterate"]
    result = subprocess.run(command, input=letter.encode(), capture_output=True, check=True)
    assert result.stdout.decode() == warraq.transliterate(letter)


def test_streaming_a_long_file_matches_the_api(letter, input_path, tmp_path, capsys):
    text = "\ufeff" + letter.replace("\n", "\r\n") * 250
    input_path.write_bytes(text.encode())
    assert run_transliterate(input_path, "-o", tmp_path / "out.txt", "--progress") == 0
    assert (tmp_path / "out.txt").read_bytes().decode() == warraq.transliterate(text)
    assert "100%" in capsys.readouterr().err


def test_json_output_has_word_offsets(letter, input_path, capsys):
    text = letter * 8
    input_path.write_bytes(text.encode())
    assert run_transliterate(input_path, "--json") == 0
    result = json.loads(capsys.readouterr().out)
    assert result["text"] == warraq.transliterate(text)
    sources = [text[word["start"] : word["end"]] for word in result["words"]]
    assert sources == [token.strip(".,") for token in text.split()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("flags", [[], ["--encoding", "utf-16"], ["--encoding", "cp1255"]])
def test_byte_order_mark_decides_the_encoding_and_is_kept(input_path, capsys, encoding, flags):
    input_path.write_bytes("\ufeffוצל\r\n".encode(encoding))
    assert run_transliterate(input_path, "--no-marks", *flags) == 0
    assert capsys.readouterr().out == "\ufeffوصل\r\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", '<meta charset="windows-1255"><p>וצל</p>'.encode("cp1255")),
        ("a.xml", '<?xml version="1.0" encoding="ISO-8859-8"?><p>וצל</p>'.encode("iso8859-8")),
        ("a.xml", '<?xml version="1.0" encoding="UTF-16"?><p>וצל</p>'.encode("utf-16")),
        ("a.xml", '<?xml version="1.0" encoding="UTF-16"?><p>וצל</p>'.encode()),
    ],
    ids=range(4),
)
def test_declared_encoding_is_honoured(tmp_path, capsys, name, content):
    (tmp_path / name).write_bytes(content)
    assert run_transliterate(tmp_path / name, "--no-marks") == 0
    output = capsys.readouterr().out.lower()
    assert "وصل" in output
    assert '"utf-8"' in output


@pytest.mark.parametrize(("encoding", "advice"), [("utf-16-le", "--encoding"), ("cp1255", "--encoding cp1255")])
def test_undeclared_encoding_must_be_named(letter, input_path, capsys, encoding, advice):
    input_path.write_bytes(letter.encode(encoding))
    assert run_transliterate(input_path) == 1
    assert advice in capsys.readouterr().err
    assert run_transliterate(input_path, "--encoding", encoding) == 0
    assert capsys.readouterr().out == warraq.transliterate(letter)


@pytest.mark.parametrize(("extension", "name"), [(".doc", "Word"), (".RTF", "RTF"), (".pdf", "PDF"), (".epub", "EPUB")])
def test_unsupported_format_is_named(input_path, capsys, extension, name):
    assert run_transliterate(input_path.rename(input_path.with_suffix(extension))) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert name in message
    assert ".docx" in message


def test_unconverted_words_get_one_line(tmp_path, capsys):
    path = tmp_path / "a.csv"
    path.write_bytes("text,note,שם\nוצל,מן אלשיך,x\n".encode())
    assert run_transliterate(path) == 0
    expected = f"warraq: {path}: 3 words left unconverted: 2 in column 'note' (not selected); 1 in the header row\n"
    assert capsys.readouterr().err == expected


@pytest.mark.parametrize("flags", [["--add-column", "arabic"], ["--column", "text"], ["--sheet", "data"]])
def test_table_option_is_rejected_for_several_text_files(input_path, tmp_path, capsys, flags):
    other_path = tmp_path / "other.txt"
    other_path.write_bytes(input_path.read_bytes())
    assert run_transliterate(input_path, other_path, "-o", tmp_path / "out", *flags) == 1
    assert "letter.txt" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_failing_file_does_not_stop_the_others(letter, input_path, tmp_path, capsys):
    assert run_transliterate(tmp_path / "missing.txt", input_path, "-o", tmp_path / "out") == 1
    [message] = capsys.readouterr().err.splitlines()
    assert "missing.txt" in message
    assert [path.read_bytes().decode() for path in (tmp_path / "out").iterdir()] == [warraq.transliterate(letter)]


def test_files_on_standard_output_are_separated(input_path, capsys):
    input_path.write_bytes("וצל".encode())
    assert run_transliterate(input_path, input_path, "--no-marks") == 0
    assert capsys.readouterr().out == "وصل\nوصل"


def test_process_pool_gives_each_file_its_result(letter, tmp_path, capsys):
    texts = {f"{index}.txt": " ".join(letter.split()[index:]) for index in range(5)}
    (tmp_path / "in").mkdir()
    for name, text in (texts | {"binary.txt": "\0", ".glossary.tsv": "אללה\tالإله"}).items():
        (tmp_path / "in" / name).write_bytes(text.encode())
    glossary_path = tmp_path / "in" / ".glossary.tsv"
    assert run_transliterate(tmp_path / "in", "-o", tmp_path / "out", "--jobs", 2, "--glossary", glossary_path) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert "binary.txt" in message
    results = {path.name: path.read_bytes().decode() for path in (tmp_path / "out").iterdir()}
    assert results == {name: warraq.transliterate(text, glossary=glossary_path) for name, text in texts.items()}


@pytest.mark.parametrize("model", ["no-such-directory", "nobody/nothing", ".", "diacritizer"])
def test_unusable_model_gets_one_line(input_path, capsys, model):
    assert run_transliterate(input_path, "--model", model) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert model in message


def test_unknown_benchmark_gets_one_line(capsys):
    assert main(["evaluate", "kuzri"]) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert "'kuzri'" in message


@pytest.mark.parametrize(
    ("flags", "options"),
    [([], {}), (["--no-case-endings"], {"case_endings": False}), (["--style", "full"], {"style": "full"})],
)
def test_diacritize_flags_match_the_api_options(input_path, capsys, flags, options):
    text = (DATA / "arabic.txt").read_text(encoding="utf-8").replace("\n", "\r\n") * 3
    input_path.write_bytes(text.encode())
    assert main(["diacritize", str(input_path), *flags]) == 0
    assert capsys.readouterr().out == warraq.diacritize(text, **options)


def test_vowels_apply_to_the_text_and_to_each_word(letter, input_path, capsys):
    text = "الحمدُ لله\n" + letter * 8
    input_path.write_bytes(text.encode())
    assert run_transliterate(input_path, "--vowels") == 0
    vocalised = capsys.readouterr().out
    assert vocalised == warraq.transliterate(text, vowels=True) != warraq.transliterate(text)
    assert "ואהבת לרעך כמוך" in vocalised
    assert run_transliterate(input_path, "--vowels", "--json") == 0
    result = json.loads(capsys.readouterr().out)
    assert result["text"] == vocalised
    assert [word["text"] for word in result["words"]] == [token.strip(".,") for token in vocalised.split()[2:]]
