"""The app of `warraq serve`, in a real browser."""

import docx
import pytest
from editor_driver import MAX_REQUEST_BYTES, EditorDriver, launch_browser, open_context, requires_chromium, run_server
from playwright.sync_api import expect

from warraq.modeling.task_options import OPTIONS_CLASSES

pytestmark = requires_chromium


@pytest.fixture(scope="module")
def app():
    with run_server() as url, launch_browser() as browser, open_context(browser, url, has_touch=True) as context:
        yield context.new_page(), url


@pytest.fixture
def editor(app, tmp_path):
    page, url = app
    page.goto(url)
    return EditorDriver(page, tmp_path)


def test_word_file_is_corrected_downloaded_and_resumed(editor, tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("וצלת אלב")
    paragraph.add_run("דאעה").bold = True
    document.add_paragraph("קאל עלי אן על[י] חצר")
    document.save(tmp_path / "letter.docx")
    page = editor.page
    page.set_input_files("#file", tmp_path / "letter.docx")
    editor.correct_word(1, "البضائع")
    editor.correct_word(3, "عالي", everywhere=True)
    page.reload()
    expect(editor.get_word(3)).to_contain_class("selected decided")
    editor.type_draft(6, "حاضر")
    first, second = docx.Document(editor.download_file("#download")).paragraphs
    assert [(run.text.split()[-1], run.bold) for run in first.runs] == [("الب", None), ("ضائع", True)]
    assert second.text.split()[1:2] + second.text.split()[3:] == ["عالي", "عال[ي]", "حاضر"]

    page.tap("#home")
    page.tap("#recent-list >> text=letter.docx")
    expect(editor.get_word(6)).to_have_text("حاضر")


def test_pasted_text_takes_a_glossary_vowels_and_romanization(editor):
    page = editor.page
    page.fill("#pasted", "קאל עלי פי אלכתאב")
    expect(page.locator("#preview")).to_contain_text("في الكتاب")
    glossary = {"name": "names.tsv", "mimeType": "text/plain", "buffer": "עלי\tعَلِيّ".encode()}
    page.set_input_files("#glossary-file", glossary)
    page.select_option("[name=romanization]", "ijmes")
    expect(page.locator("#preview")).to_contain_text("fī al-kitāb")
    page.click("#open-text")
    expect(editor.get_word(1)).to_contain_text("عَلِي")
    editor.correct_word(3, "المسجد")
    expect(editor.get_word(3)).to_contain_text("مَسْجِد")
    expect(page.locator(".romanized")).to_contain_text("fī al-masjid")
    assert editor.download_file("#download").read_text(encoding="utf-8") == page.inner_text(".romanized")

    page.click("#toggle-settings")
    page.uncheck("[name=vowels]")
    expect(editor.get_word(3)).to_have_text("المسجد")


def test_dropped_file_opens_and_a_bad_one_gets_a_message(editor):
    def drop_file(name, content, repeat_count=1):
        script = """([name, content, repeatCount]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([content.repeat(repeatCount)], name));
          dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }"""
        editor.page.evaluate(script, [name, content, repeat_count])

    drop_file("scan.pdf", "%PDF")
    expect(editor.message).to_contain_text("scan.pdf: is a PDF document")
    drop_file("book.txt", "a", MAX_REQUEST_BYTES + 1)
    expect(editor.message).to_contain_text("limit of 1 MB")
    drop_file("note.md", "# قال الشيخ `كتاب`")
    expect(editor.get_word(0)).to_have_text("قَالَ")
    expect(editor.message).to_contain_text("1 word left unconverted")


def test_example_opens_and_the_whole_interface_is_translated(editor):
    page = editor.page
    page.click("#example")
    expect(editor.get_word(0)).to_have_text("وصل")
    expect(page.locator(".source cite")).to_have_text("Leviticus 19:18")
    page.click("#toggle-settings")
    page.check("[name=edition]")
    expect(page.locator(".output", has_text="اللاويين")).to_contain_text("الشيخ عن المسألة،")
    assert editor.export_text() == editor.download_file("#download").read_text(encoding="utf-8")
    page.click("#language")
    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    elements = page.locator("[data-text]:not(#language)").all_text_contents()
    assert [text for text in elements if text.isascii()] == []
    names = {option.name for options in OPTIONS_CLASSES.values() for option in options.get_task_fields()}
    assert page.locator('[data-text^="option."]').count() == len(names)
    page.click("#language")
