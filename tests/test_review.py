"""The offline page, in a real browser. The app shares its editor."""

import json
from random import Random

import docx
import pytest
from conftest import DATA, ROOT
from editor_driver import (
    EditorDriver,
    create_corrections,
    create_decision,
    create_format_1_corrections,
    launch_browser,
    load_format_1_tei_review,
    open_context,
    requires_chromium,
)
from playwright.sync_api import expect

import warraq
from warraq.cli.main import main
from warraq.modeling.decoding_glossary import get_glossary_key
from warraq.modeling.text_corrections import remove_layout

pytestmark = requires_chromium
MANUSCRIPT = (ROOT / "examples" / "manuscript.txt").read_text(encoding="utf-8")
SOURCE_LINES = (DATA / "editor_sources.txt").read_text(encoding="utf-8").splitlines(keepends=True)
SHORT_TEXT = "וצל כתאב עלי\r\nוקאל על[י] אן אלכתאב ענד עלי"


@pytest.fixture(scope="module")
def shared_page():
    with launch_browser() as browser, open_context(browser, "file:", offline=True) as context:
        yield context.new_page()


@pytest.fixture
def open_review(shared_page, tmp_path):
    """Returns a function that writes the page for a text, or for an existing file, and opens it."""

    def open_review(text, *options, name="letter.txt"):
        if text is not None:
            (tmp_path / name).write_bytes(text.encode())
        assert main(["review", str(tmp_path / name), "-o", str(tmp_path / "page.html"), *options]) == 0
        shared_page.goto((tmp_path / "page.html").as_uri())
        return EditorDriver(shared_page, tmp_path)

    yield open_review
    shared_page.evaluate("dispatchEvent(new Event('pagehide')); localStorage.clear(); Storage.prototype.setItem = Date")
    shared_page.set_viewport_size({"width": 1280, "height": 720})


def test_keyboard_picks_accepts_undoes_and_redoes(open_review):
    editor = open_review(MANUSCRIPT)
    page = editor.page
    assert editor.export_text() == warraq.transliterate(MANUSCRIPT)
    page.focus("#threshold")
    page.select_option("#threshold", "0.98")
    editor.press_keys("n")
    indices = [word.get_attribute("data-index") for word in page.locator(".output .doubtful").all()[:4]]
    first, second, third, fourth = map(editor.get_word, indices)
    original, alternative = page.locator("#candidates bdi").all_inner_texts()[:2]
    editor.press_keys("Escape", "2")
    expect(first).to_have_text(alternative)
    editor.press_keys("u")
    expect(first).to_have_text(original)
    editor.press_keys("r", "n", "NumpadEnter")
    expect(first).to_have_text(alternative)
    expect(second).to_contain_class("decided")
    page.dblclick("#accept")
    expect(third).to_contain_class("decided")
    expect(fourth).to_contain_class("doubtful selected")
    expect(page.locator("#progress")).to_contain_text("3 decided")


def test_typed_reading_is_never_lost(open_review):
    editor = open_review("[ו]אן כתאב עלי וצל אלי עלי מן מצר")
    page = editor.page
    editor.type_draft(0, "وأنّى")
    page.click("#accept")
    editor.type_draft(1, "كتّاب")
    page.click("#next")
    editor.type_draft(2, "عالي")
    page.check("#everywhere")
    editor.press_keys("Enter")
    editor.type_draft(3, "وصّل")
    page.reload()
    editor.type_draft(4, "=1")
    page.click("#next")
    expect(editor.message).to_contain_text("Type the reading")
    expect(page.locator("#typed")).to_have_value("=1")
    page.fill("#typed", "آل")
    page.click("#toggle-keypad")
    page.click("#keypad >> text=ي")
    assert editor.export_text().split()[:6] == ["[و]أنّى", "كتّاب", "عالي", "وصّل", "آلي", "عالي"]


def test_all_occurrences_keeps_single_decisions_and_applies_after_a_pick(open_review):
    editor = open_review(SHORT_TEXT)
    editor.correct_word(8, "عالي")
    editor.correct_word(2, "عليا")
    editor.page.check("#everywhere")
    assert editor.export_text().split()[2::2][:2] == ["عليا", "عل[يا]"]
    expect(editor.get_word(8)).to_have_text("عالي")
    editor.page.uncheck("#everywhere")
    expect(editor.get_word(4)).not_to_contain_class("decided")
    expect(editor.get_word(2)).to_have_text("عليا")


def test_decisions_follow_their_words_through_an_edit(open_review):
    index = MANUSCRIPT.split().index("אלבדאעה")
    editor = open_review(MANUSCRIPT)
    editor.correct_word(1, "كتبك")
    editor.correct_word(index, "البضائع")
    backup = editor.export_file("corrections")
    edited = "בשמך רחמנא " + MANUSCRIPT.replace("כתאבך", "כתאבה", 1)
    editor = open_review(edited, name="renamed.txt")
    expect(editor.message).to_contain_text("earlier version of this text: 2. Decisions whose word has changed")
    expect(editor.get_word(index + 2)).to_have_text("البضائع")
    expect(editor.get_word(index + 2)).to_contain_class("selected")
    assert editor.export_text() == warraq.transliterate(edited, corrections=backup)
    editor = open_review("וצל כתאבך יא אכי וסידי ואנא פי עאפיה", name="other.txt")
    expect(editor.page.locator("#progress")).to_contain_text("0 decided")


def test_import_lets_the_newer_decision_win_and_rejects_other_files(open_review):
    words = ["וצל", "כתאב", "עלי"]
    older = create_decision(words, 2, "عالي", time=1000)
    newer = create_decision(words, 2, "عليا", time=2000)
    editor = open_review(" ".join(words))
    editor.import_corrections(create_corrections(older))
    editor.import_corrections(create_corrections(older, newer))
    expect(editor.message).to_contain_text("added: 1. Already here: 1. Words changed: 1.")
    editor.import_corrections(create_corrections(older))
    expect(editor.get_word(2)).to_have_text("عليا")
    assert json.loads(editor.export_file("corrections").read_bytes()) == create_corrections(older, newer)
    for content in (b"word,reading", json.dumps(create_corrections(older)).encode()[:-9]):
        editor.import_corrections(content)
        expect(editor.message).to_contain_text("Choose a .corrections.json file")
    editor.import_corrections(create_corrections(create_decision(["קאל", "אן"], 1, "إنّ")))
    expect(editor.message).to_contain_text("another text")


def test_format_1_migrates_from_browser_storage_and_from_files(open_review):
    stored = (DATA / "corrections_1.json").read_text(encoding="utf-8")
    editor = open_review(SHORT_TEXT)
    key = f"warraq-review-{json.loads(stored)['book']}"
    editor.page.evaluate("([key, value]) => localStorage.setItem(key, value)", [key, stored])
    editor.page.reload()
    assert editor.export_text().startswith("وصل כתאב عليّ\r\nوقال عل[يّ] ")
    editor = open_review("ומא " + SHORT_TEXT)
    expect(editor.get_word(2)).to_have_text("כתאב")

    text = "עלי קאל אן אל כתאב ענד עלי"
    corrections = create_format_1_corrections(text, (23, "عالي", False), (0, "عليّ", True), (14, "كتّاب", False))
    editor = open_review(text, name="other.txt")
    editor.import_corrections(corrections)
    expected = warraq.transliterate(text, corrections=corrections)
    assert editor.export_text() == expected
    assert warraq.transliterate(text, corrections=editor.export_file("corrections")) == expected


def test_corrections_option_puts_decisions_into_the_page_once(open_review, tmp_path):
    corrections = create_corrections(create_decision(["וצל", "עלי"], 1, "عالي"))
    (tmp_path / "c.json").write_text(json.dumps(corrections))
    editor = open_review("וצל עלי", "--corrections", str(tmp_path / "c.json"))
    assert json.loads(editor.export_file("corrections").read_bytes()) == corrections
    editor.press_keys("u")
    editor.page.reload()
    expect(editor.page.locator("#progress")).to_contain_text("0 decided")


def test_page_warns_when_storage_is_full(open_review):
    editor = open_review(SHORT_TEXT)
    editor.page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('quota'); }; }")
    editor.correct_word(0, "وصّل")
    expect(editor.message).to_contain_text("not storing your corrections")
    assert len(json.loads(editor.export_file("corrections").read_bytes())["decisions"]) == 1


def create_random_corrections(data, everywhere, seed=0):
    """Decide half of the words, with readings that the model did not rank first."""
    random = Random(seed)
    decisions = []
    for index in random.sample(range(len(data["sources"])), len(data["sources"]) // 2):
        source = data["sources"][index]
        readings = [text for text, _ in data["alternatives"].get(str(index), [])]
        if data["task"] == "transliteration":
            readings += ["سؤال", "الاستعانة", "شيء"]
        reading = remove_layout(random.choice(readings or [source]), source)
        reading = None if reading == remove_layout(source, source) else reading
        key = get_glossary_key(source)
        decisions.append(create_decision(data["sources"], index, reading, everywhere, len(decisions), key))
    return create_corrections(*decisions, task=data["task"])


@pytest.mark.parametrize(
    ("convert", "lines", "flags", "options"),
    [
        (warraq.transliterate, SOURCE_LINES[:4], [], {}),
        (warraq.transliterate, SOURCE_LINES[:4], ["--join-articles"], {"join_articles": True}),
        (warraq.diacritize, SOURCE_LINES[4:], [], {}),
    ],
)
def test_page_and_command_give_the_same_text(open_review, tmp_path, convert, lines, flags, options):
    text = "".join(lines)
    glossary = tmp_path / "earlier.tsv"
    glossary.write_text("בית דין\tבית דין\nכתאב\tكتّاب\nמצר\tمصر\nالشيخ\tالشَّيْخِ\n", encoding="utf-8")
    editor = open_review(text, "--glossary", str(glossary), *flags)
    data = json.loads(editor.page.text_content("#data"))

    editor.import_corrections(create_random_corrections(data, everywhere=True))
    exported_glossary = editor.export_file("glossary")
    assert "מצר\tمصر" in exported_glossary.read_text(encoding="utf-8")
    assert editor.export_text() == convert(text, glossary=exported_glossary, **options)

    editor.import_corrections(create_random_corrections(data, everywhere=False, seed=1))
    corrections = editor.export_file("corrections")
    assert editor.export_text() == convert(text, glossary=glossary, corrections=corrections, **options)


def test_typed_vowels_are_validated(open_review):
    editor = open_review("كتب هذا الشيخ")
    for reading, expected_message in [("هذه", "Only the marks"), ("هَُذا", "one vowel"), ("َهذا", "follow a letter")]:
        editor.correct_word(1, reading)
        expect(editor.message).to_contain_text(expected_message)
        editor.press_keys("Escape")
    editor.correct_word(1, "هٰذَا")
    expect(editor.get_word(1)).to_have_text("هٰذَا")
    assert "هٰذَا" in json.loads(editor.export_file("pairs").read_bytes())["text"]


def test_exported_pairs_fine_tune_a_model(open_review, tmp_path):
    editor = open_review(MANUSCRIPT)
    editor.correct_word(MANUSCRIPT.split().index("אלבדאעה"), "البضاعة", everywhere=True)
    pairs = editor.export_file("pairs")
    assert main(["finetune", "--dataset", str(pairs), "-o", str(tmp_path / "model"), "--passes", "1"]) == 0
    assert warraq.transliterate("וצלת אלבדאעה", model=tmp_path / "model").endswith("البضاعة")


def test_long_text_is_searched_resumed_and_printed(open_review):
    text = MANUSCRIPT.replace("\n", " ") * 6 + "\nומע אלר[ס]ול"
    editor = open_review(text)
    page = editor.page
    page.set_viewport_size({"width": 600, "height": 900})
    last_word = editor.get_word(len(text.split()) - 1)
    expect(last_word).to_have_count(0)
    for query in ("الرسول", "אלרסול"):
        editor.press_keys("Escape", "Control+f")
        page.keyboard.insert_text(query)
        expect(page.locator("#match-count")).to_have_text("1 of 1")
        expect(last_word).to_contain_class("match selected")
    expect(last_word).to_be_in_viewport(ratio=1)
    page.select_option("#threshold", "0.6")
    page.reload()
    expect(last_word).to_be_in_viewport(ratio=1)
    expect(page.locator("#threshold")).to_have_value("0.6")
    page.emulate_media(media="print")
    expect(page.locator("footer")).to_be_hidden()
    assert len(page.inner_text("#lines").split()) == 2 * len(text.split())
    page.emulate_media(media="screen")


def test_markup_stays_text_and_parts_are_labelled(open_review, tmp_path):
    markup = '</script><img src=x onerror="document.title=1"><!-- {{ data }} &amp;'
    document = docx.Document()
    document.add_paragraph(f"וצל {markup}")
    document.add_paragraph("An English line.")
    document.sections[0].header.paragraphs[0].text = "כתאב"
    document.save(tmp_path / "<b>x.docx")
    editor = open_review(None, name="<b>x.docx")
    page = editor.page
    assert page.locator(".line div").all_inner_texts()[:2] == [f"וצל {markup}", f"وصل {markup}"]
    assert page.title() == page.inner_text("h1") == "<b>x.docx"
    expect(page.locator(".output", has_text="English")).to_have_css("direction", "ltr")
    assert "[Header]\nكتاب" in editor.export_text()


def test_command_rejects_an_output_that_is_not_html(tmp_path, capsys):
    assert main(["review", str(ROOT / "examples" / "letter.txt"), "-o", str(tmp_path / "b.txt")]) == 1
    assert "contradicts the content" in capsys.readouterr().err


def test_format_1_storage_migrates_when_the_extracted_text_has_changed(open_review):
    path, corrections = load_format_1_tei_review()
    editor = open_review(path.read_text(encoding="utf-8"), name=path.name)
    item = [f"warraq-review-{corrections['book']}", json.dumps(corrections)]
    editor.page.evaluate("([key, value]) => localStorage.setItem(key, value)", item)
    editor.page.reload()
    expect(editor.message).to_contain_text("1")
    assert {"عالي", "آلي"} <= set(editor.export_text().split())
