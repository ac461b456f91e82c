"""Worker threads, and their effect on results."""

from itertools import count, islice

import pytest
from conftest import read_lines
from transformers import pipeline

import warraq
import warraq.pipelines
from warraq.cli.main import main
from warraq.modeling import task_base
from warraq.modeling.utils_threads import get_thread_count, map_in_threads


@pytest.fixture
def three_threads(monkeypatch):
    monkeypatch.setattr(task_base, "get_thread_count", lambda: 3)


@pytest.mark.parametrize("task", ["transliteration", "diacritization"])
def test_neither_threads_nor_batches_change_the_text(task, letter, three_threads):
    lines = letter.splitlines() if task == "transliteration" else read_lines("arabic.txt")
    texts = [*lines, "", " ".join(lines * 12), *(line.split()[0] for line in lines)]
    pipe, function = pipeline(task), warraq.transliterate if task == "transliteration" else warraq.diacritize
    expected = [function(text) for text in texts]
    for batch_size in (1, 3, None):
        assert [result["text"] for result in pipe(texts, batch_size=batch_size)] == expected


def test_map_in_threads_keeps_order_and_bounds_read_ahead():
    numbers = count()
    assert list(islice(map_in_threads(str, numbers, 3), 20)) == [str(number) for number in range(20)]
    assert next(numbers) < 25


def test_map_in_threads_propagates_errors():
    with pytest.raises(ValueError, match="x"):
        list(map_in_threads(int, "12x4", 2))


def test_omp_num_threads_limits_the_thread_count(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert get_thread_count() == 1


def test_concurrent_files_are_converted_independently(letter, tmp_path, three_threads, capsys):
    texts = {f"{number}.md": " ".join(letter.split()[number:]) for number in range(12)}
    (tmp_path / "in").mkdir()
    for name, text in (texts | {"5a.txt": "\0"}).items():
        (tmp_path / "in" / name).write_text(text, encoding="utf-8")
    assert main(["transliterate", str(tmp_path / "in"), "-o", str(tmp_path / "out")]) == 1
    assert "5a.txt: holds NUL" in capsys.readouterr().err
    results = {path.name: path.read_text(encoding="utf-8") for path in (tmp_path / "out").iterdir()}
    assert results == {name: warraq.transliterate(text) for name, text in texts.items()}
