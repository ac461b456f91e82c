"""The parts of the corpus builders, on small texts."""

import hashlib
import json
import socket
import tarfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from threading import Thread

import datasets
import pytest
from aiohttp import ClientTimeout
from conftest import read_lines

from warraq.datasets_scripts import BUILDERS, load
from warraq.datasets_scripts.kuzari import build_masked_chunks, read_edition
from warraq.datasets_scripts.preprocessing import alignment
from warraq.datasets_scripts.preprocessing.augmentation import generate_spelling
from warraq.datasets_scripts.preprocessing.overlap import iter_word_ngrams, split_clean_passages
from warraq.datasets_scripts.sources import files, vocalised_lines
from warraq.datasets_scripts.sources.arabic_books import apply_prose_conventions, clean_text
from warraq.datasets_scripts.sources.credits import get_credits
from warraq.datasets_scripts.sources.files import SourceFile
from warraq.modeling.text_letters import FATHATAN, SHADDA, map_to_hebrew, strip_dot_marks

TEXT = "نص"


def test_alignment_skips_hebrew_and_editorial_changes():
    tokens = ["קאל", "אלשיך'", "שלום", "ת'ם", "כ'רג'", "מסרעא."]
    edition = ["قال", "لنا", "الشيخ", "سلام", "خرج", "مسرعا"]
    readings = alignment.align_readings(tokens, [token == "שלום" for token in tokens], edition)
    assert readings == ["قال", "الشيخ", "", "", "خرج", "مسرعا"]


def test_long_text_is_aligned_between_anchors(monkeypatch):
    monkeypatch.setattr(alignment, "_MAX_CELLS", 500)
    edition = " ".join(read_lines("arabic.txt")).replace(".", "").replace(",", "").split()
    tokens = [strip_dot_marks(map_to_hebrew(word)) for word in edition]
    assert alignment.align_readings(tokens, [False] * len(tokens), ["مقدمة", "الناشر", *edition]) == edition


def test_read_edition_removes_footnotes_and_additions():
    footnote = "<sup class='footnote-marker'>1</sup><i class='footnote'>حاشية <i>مائلة</i> طويلة</i>"
    content = json.dumps({"text": [[f"[3] قَالَ{footnote} [الملك]<br>نعم", "وخرج"]]})
    assert read_edition(content) == {(1, 3): ["قال", "نعم", "وخرج"]}


def test_chunks_mask_hebrew_and_end_at_word_boundaries(rows):
    chunks = list(build_masked_chunks(rows[0]))
    assert all(20 <= len(chunk["judeo_arabic"]) < 32 for chunk in chunks[:-1])
    for column in ("judeo_arabic", "arabic"):
        assert [word == "H" for chunk in chunks for word in chunk[column].split()] == rows[0]["hebrew"]


def test_clean_text_removes_metadata_markup_and_footnotes():
    raw_text = '#META# عنوان\n# قال <span>الشيخ</span> (1) ،\n~~وخرج PageV01P002\n<span class="footnote-hr">حاشية'
    assert clean_text(raw_text).split() == ["قال", "الشيخ،", "وخرج"]


def test_prose_conventions_keep_lexical_shadda_and_tanwin_on_alif():
    assert apply_prose_conventions("الشَّمْسُ مُدَبِّرَةٌ جِدًّا الْعَقْلِيَّةُ") == f"الشمس مدب{SHADDA}رة جد{SHADDA}ا{FATHATAN} العقلية"


def test_generated_spellings_vary_and_preserve_word_count():
    arabic = " ".join(read_lines("arabic.txt"))
    spellings = {generate_spelling(arabic, Random(seed)) for seed in range(50)}
    assert len(spellings) > 40
    assert {len(spelling.split(" ")) for spelling in spellings} == {len(arabic.split(" "))}
    assert not any("\u0621" <= character <= "\u0652" for character in "".join(spellings))


def test_overlap_across_passage_boundary_drops_both_passages():
    words = [f"w{index}" for index in range(800)]
    held_out_ngrams = frozenset(iter_word_ngrams(words[396:404]))
    assert list(split_clean_passages(words, words, held_out_ngrams)) == [slice(0, 200), slice(600, 800)]


def test_overlap_across_line_break_drops_passage(monkeypatch):
    held_out_ngrams = frozenset(iter_word_ngrams("وصل كتابك يا اخي وسيدي وفهمت ما فيه".split()))
    monkeypatch.setattr(vocalised_lines, "_get_held_out_ngrams", lambda: held_out_ngrams)
    passages = ["وَصَلَ كِتَابُكَ يَا أَخِي\nوسيدي، وفهمت ما فيه", "وصل كتابك يا أخي\nوسيدي"]
    assert vocalised_lines.drop_overlapping_texts(passages) == passages[1:]


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """The directory that a local HTTP server serves as the repository "owner/repo" at the commit "abc"."""
    directory = tmp_path / "owner" / "repo" / "abc"
    directory.mkdir(parents=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        base_url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.delenv("WARRAQ_CORPORA", raising=False)
        monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", False)
        monkeypatch.setattr(files, "_FILE_URL", base_url + "/{repo}/{commit}/{path}")
        monkeypatch.setattr(files, "_ARCHIVE_URL", base_url + "/{repo}/{commit}.tar.gz")
        yield directory
        server.shutdown()


def test_file_is_downloaded_with_progress_and_cached(repository, capsys, request):
    datasets.enable_progress_bars()
    request.addfinalizer(datasets.disable_progress_bars)
    (repository / "a book").write_text(TEXT, encoding="utf-8")
    source = SourceFile("book", "owner/moved owner/repo", "abc", "a book", hashlib.sha256(TEXT.encode()).hexdigest())
    assert source.read_text() == TEXT
    assert "Downloading" in capsys.readouterr().err
    (repository / "a book").unlink()
    assert source.read_text() == TEXT
    with pytest.raises(ValueError, match="differs from its pinned content"):
        replace(source, sha256="0" * 64).read_text()
    with pytest.raises(ConnectionError, match=r"could not download book from owner/moved .* WARRAQ_CORPORA"):
        replace(source, path="missing").read_text()


def test_download_times_out_on_inactivity_only(repository, monkeypatch):
    assert files._DOWNLOAD_TIMEOUT.total is None
    monkeypatch.setattr(files, "_DOWNLOAD_TIMEOUT", ClientTimeout(total=None, sock_read=0.05))
    # This server accepts connections, and never responds.
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setattr(files, "_FILE_URL", f"http://127.0.0.1:{server.getsockname()[1]}/{{path}}")
        with pytest.raises(ConnectionError, match="could not download book"):
            SourceFile("book", "owner/repo", "abc", "book", "").read_text()


@pytest.mark.parametrize("pins_directory", [False, True])
def test_archive_is_downloaded_only_for_pinned_directories(repository, monkeypatch, pins_directory):
    # From 16 files up, `datasets` downloads in threads.
    expected = {f"books/{index:02}.txt": f"{TEXT} {index}" for index in range(16)}
    (repository / "books").mkdir()
    for path, text in expected.items():
        (repository / path).write_text(text, encoding="utf-8")
    if pins_directory:
        with tarfile.open(repository.with_suffix(".tar.gz"), "w:gz") as archive:
            archive.add(repository, "repo-abc")
    member_rows = [{"archive": "books.tar.gz", "member": path} for path in (["books/"] if pins_directory else expected)]
    monkeypatch.setattr(files, "_read_table", lambda _: member_rows)
    checksum = hashlib.sha256("".join(f"{path}\0{text}" for path, text in expected.items()).encode()).hexdigest()
    assert SourceFile("books.tar.gz", "owner/repo", "abc", "", checksum).read_members(".txt") == expected


def test_cached_rows_depend_on_source_files(tmp_path, monkeypatch):
    sources = [SourceFile(f"fadel/{name}.txt", "owner/repo", "abc", name, "") for name in ("val", "test")]
    monkeypatch.setattr(files, "_list_sources", lambda: sources)
    for directory_name, text in [("first", "كتب"), ("first", "قرأ"), ("second", "فهم")]:
        (tmp_path / directory_name / "fadel").mkdir(parents=True, exist_ok=True)
        for source in sources:
            (tmp_path / directory_name / source.name).write_text(text, encoding="utf-8")
        monkeypatch.setenv("WARRAQ_CORPORA", str(tmp_path / directory_name))
        assert list(load("fadel", "test")["text"]) == [text]


def test_load_reports_missing_or_changed_source(tmp_path, monkeypatch):
    monkeypatch.setenv("WARRAQ_CORPORA", str(tmp_path))
    with pytest.raises(FileNotFoundError, match=r"does not contain fadel/test\.txt"):
        load("fadel")
    (tmp_path / "fadel").mkdir()
    for file_name in ("test.txt", "val.txt"):
        (tmp_path / "fadel" / file_name).write_text("changed")
    with pytest.raises(ValueError, match="differs from its pinned content"):
        load("fadel")


@pytest.mark.parametrize("name", BUILDERS)
def test_builder_has_credits_and_pinned_sources(name):
    assert get_credits([name])
    assert all(files.find_sources(prefix) for prefix in BUILDERS[name].SOURCES)


def test_load_rejects_unknown_corpus():
    with pytest.raises(ValueError, match="no corpus is called 'kuzri'"):
        load("kuzri")
