import json
from itertools import pairwise

import pytest
from conftest import load_cases

import warraq
from warraq.cli.main import main
from warraq.inference.runner import load_runner
from warraq.modeling import text_quotations
from warraq.modeling.text_letters import MARKS
from warraq.modeling.text_names_table import NAME_TABLE
from warraq.modeling.text_transcription import transcribe_hebrew_word
from warraq.modeling.text_windows import SPAN_SEPARATOR

CASES = load_cases("edition_cases.jsonl")
QUOTATION = "ואהבת לרעך כמוך"
REFERENCE = " (اللاويين ١٩: ١٨)"
SENTENCE = f"קאל משה פי י\"ב מוצ'ע {QUOTATION}, פאפהם"


def strip_marks(text):
    return "".join(character for character in text if character not in MARKS)


@pytest.fixture(scope="module")
def runner():
    return load_runner(None, "transliteration")


@pytest.mark.parametrize("case", CASES)
def test_option_gives_expected_text(case):
    assert warraq.transliterate(case["text"], marks=False, **case["options"]) == case["expected"]


@pytest.mark.parametrize("case", CASES)
def test_span_separators_come_back_and_change_nothing(case):
    source = case["text"]
    # A separator within a web address or a character reference would split it in any reader.
    offsets = [offset for offset in range(len(source) + 1) if not source[max(offset - 1, 0) : offset + 1].isascii()]
    texts = [source[:offset] + SPAN_SEPARATOR + source[offset:] for offset in offsets[::2]]
    for result in warraq.transliterate(texts, marks=False, **case["options"]):
        assert result.count(SPAN_SEPARATOR) == 1
        assert result.replace(SPAN_SEPARATOR, "") == case["expected"]


@pytest.mark.parametrize("options", [{}, {"vowels": True}, {"keep_hebrew": False, "vowels": True}])
def test_edition_keeps_word_offsets(runner, options):
    text = f"{SENTENCE} אל כתאב {SENTENCE}"
    [unedited] = runner(text, return_words=True, join_articles=True)
    [(_, result)] = runner.stream([[text]], return_words=True, edition=True, **options)
    assert [(word["start"], word["end"]) for word in result.words] == [
        (word["start"], word["end"]) for word in unedited["words"]
    ]
    for word, offset in zip(result.words, result.word_offsets, strict=True):
        assert result.text.startswith(word["text"], offset)
    assert [result.text[start:end] for start, end in result.inserted_spans] == [REFERENCE, REFERENCE]


def test_quotation_gets_one_reference_at_every_window_and_block_boundary(runner, monkeypatch):
    monkeypatch.setattr(text_quotations, "_WINDOWS_PER_BLOCK", 1)
    quotation = "שמע ישראל יי אלהינו יי אחד ואהבת את יי אלהיך בכל לבבך ובכל נפשך ובכל מאדך"
    window_size = next(runner.processor.split_windows(["קאל " * 1000])).stop
    word_counts = range(window_size - 18, window_size + 2)
    texts = ["קאל " * word_count + quotation + " קאל" * 30 for word_count in word_counts]
    for word_count, result in zip(word_counts, warraq.transliterate(texts, citations=True), strict=True):
        assert result.split()[word_count:-30] == f"{quotation} (التثنية ٦: ٤-٥)".split()


def test_name_table_has_over_500_distinct_names():
    rows = [line.split() for line in NAME_TABLE.splitlines()]
    assert len({row[0] for row in rows}) == len(rows)
    assert len({row[1] for row in rows}) >= 500


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("שָׁלוֹם", "شَالُوم"),
        ("יִשְׂרָאֵל", "يِسْرَائِيل"),
        ("בָּרוּךְ", "بَارُوخ"),
        ("רוּחַ", "رُواح"),
        ("אִמָּא", "إِمَّا"),
        ("גדול", "جدول"),
        ("אינו", "إينو"),
        ("מצ[וו]ת", "مص[و]ت"),
        ("לה'", "لأدوناي"),
    ],
)
def test_hebrew_is_transcribed_by_sound(word, expected):
    assert sorted(transcribe_hebrew_word(word)) == sorted(expected)
    assert strip_marks(transcribe_hebrew_word(word)) == strip_marks(expected)


def test_vowels_leave_transcribed_hebrew_unmarked():
    first, *hebrew, last = warraq.transliterate(f"קאל {QUOTATION} לה", keep_hebrew=False, vowels=True).split()
    assert (first, last) == ("قَالَ", "لَهُ")
    assert hebrew == ["وأهبت", "لرعخ", "كموخ"]


def test_pausal_drops_endings_only_before_pauses():
    text = "قال الشيخ، في الكتاب\nالكبير . . . من الكتب\n\nمن البيت"
    full = warraq.diacritize(text).split()
    pausal = warraq.diacritize(text, pausal=True).split()
    changed = [
        index
        for index, (full_word, pausal_word) in enumerate(zip(full, pausal, strict=True))
        if full_word != pausal_word
    ]
    assert [strip_marks(full[index]) for index in changed] == ["الشيخ،", "الكتب", "البيت"]
    assert all(pausal[index].rstrip("،")[-1] not in MARKS for index in changed)
    assert warraq.transliterate("קאל איצא.", vowels=True, pausal=True) == "قَالَ أَيْضا."


def test_pausal_does_not_take_a_window_boundary_for_a_pause():
    words = warraq.diacritize("قال له " * 300, pausal=True).split()
    assert all(word[-1] in MARKS for word, _ in pairwise(words))
    assert words[-1][-1] not in MARKS


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.txt", "קאל משה {},"),
        ("a.md", "קאל משה *{}*,"),
        ("a.html", '<p>קאל משה <q lang="he">{}</q>,</p>'),
        ("b.html", '<p>קאל משה,</p><p lang="he">{}</p>'),
        ("a.csv", 'id,text\n1,"קאל משה {},"\n'),
        ("a.json", '{{"text": "קאל משה {},"}}'),
        ("a.xml", '<TEI><text><body><p>קאל משה <foreign xml:lang="he">{}</foreign>,</p></body></text></TEI>'),
    ],
)
def test_command_writes_edition_in_file_format(tmp_path, name, template):
    (tmp_path / name).write_text(template.format(QUOTATION), encoding="utf-8")
    output_path = tmp_path / f"out-{name}"
    assert main(["transliterate", "--edition", str(tmp_path / name), "-o", str(output_path)]) == 0
    output = output_path.read_text(encoding="utf-8")
    assert all(part in output for part in ("قال موسى", QUOTATION, "،"))
    assert output.count(REFERENCE) == 1


def test_pipeline_gives_the_same_edition_as_the_api():
    from transformers import pipeline

    import warraq.pipelines

    transliterator = pipeline("transliteration", device=-1)
    expected = warraq.transliterate(SENTENCE, edition=True)
    assert expected.endswith(f"{QUOTATION}{REFERENCE}، فافهم")
    assert transliterator(SENTENCE, edition=True)["text"] == expected


def test_remote_code_names_the_package_that_citations_require(runner):
    # Without the package, nothing passes `create_annotator`.
    def convert(**options):
        task_options = runner.processor.create_options(**options)
        return next(runner.processor.process_texts(SENTENCE, runner.backend, task_options))["text"]

    assert "موسى في ١٢" in convert(arabic_names=True, numerals=True)
    with pytest.raises(ValueError, match="pip install warraq"):
        convert(edition=True)


def test_json_output_reports_numerals_and_names(tmp_path, capsys):
    (tmp_path / "a.txt").write_text(SENTENCE, encoding="utf-8")
    assert main(["transliterate", "--edition", "--json", str(tmp_path / "a.txt")]) == 0
    words = {word["text"]: word for word in json.loads(capsys.readouterr().out)["words"]}
    assert (words["موسى"]["source"], words["موسى"]["language"]) == ("משה", "arabic")
    assert words["١٢"]["kind"] == "numeral"
