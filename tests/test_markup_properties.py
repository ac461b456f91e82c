"""Seeded property tests: markup at random positions changes no reading, and only text changes in the document."""

import re
from collections.abc import Callable
from html import escape, unescape
from itertools import pairwise
from random import Random
from typing import NamedTuple

import pytest
from markup_files import build_docx, build_odt, build_run, convert_content, map_letters, read_parts

import warraq

TEXT = "וצל כתאבך יא מולאי, וכ'רג' אלשיך' מן אלמדינה; כמא קאל בראשית ברא אלהים את השמים והד'א דליל עלי ד'לך."
SEEDS = range(12)
TAG = re.compile(r"<!--.*?-->|<!\[CDATA\[|\]\]>|<[^<>]*>")
MARKDOWN_SYNTAX = re.compile(r"\*|~~|<[^<>]*>")


class MarkupFormat(NamedTuple):
    name: str
    wrappers: list[str]
    build_file: Callable
    part_name: str | None = None


def build_page(body):
    return f"<PcGts><Page><TextLine><TextEquiv><Unicode>{body}</Unicode></TextEquiv></TextLine></Page></PcGts>"


FORMATS = {
    "html": MarkupFormat(
        "html", ["{}", "<b>{}</b>", "<a href='#a'><I>{}</I></a>", "{}<!-- c -->", "<wbr>{}"], "<p>{}".format
    ),
    "markdown": MarkupFormat("markdown", ["{}", "**{}**", "~~{}~~", '<span class="a">{}</span>'], str),
    "tei": MarkupFormat(
        "xml",
        ["{}", "<unclear>{}</unclear>", "<add><hi>{}</hi></add>", "{}<anchor/>", "<![CDATA[{}]]>", "{}<?pi?>"],
        "<TEI><text><p>{}</p></text></TEI>".format,
    ),
    "page": MarkupFormat("xml", ["{}", "{}<!-- c -->", "<![CDATA[{}]]>"], build_page),
    "docx": MarkupFormat(
        "docx",
        [
            build_run("{}"),
            build_run("{}", "<w:u/>") + "<w:proofErr/>",
            f"<w:hyperlink>{build_run('{}')}</w:hyperlink>",
            f"<w:ins>{build_run('{}')}</w:ins><w:r><w:footnoteReference/></w:r>",
        ],
        lambda body: build_docx(f"<w:p>{body}</w:p>"),
        "word/document.xml",
    ),
    "odt": MarkupFormat(
        "odt",
        ["{}", "<text:span>{}</text:span>", "<text:a><text:span>{}</text:span></text:a>", "{}<text:bookmark/>"],
        lambda body: build_odt(f"<text:p>{body}</text:p>"),
        "content.xml",
    ),
}


def build_random_file(markup_format, seed):
    random = Random(seed)
    boundaries = sorted(random.sample(range(1, len(TEXT)), random.randint(1, len(TEXT) - 1)))
    segments = [TEXT[start:end] for start, end in pairwise([0, *boundaries, len(TEXT)])]
    return markup_format.build_file("".join(random.choice(markup_format.wrappers).format(text) for text in segments))


def get_markup(markup_format, content):
    return read_parts(content)[markup_format.part_name].decode() if markup_format.part_name else content


def get_text(markup_format, content):
    pattern = MARKDOWN_SYNTAX if markup_format.name == "markdown" else TAG
    return unescape(pattern.sub("", get_markup(markup_format, content))).strip()


@pytest.mark.parametrize("options", [{}, {"vowels": True}], ids=["plain", "vowels"])
@pytest.mark.parametrize("markup_format", FORMATS.values(), ids=FORMATS)
def test_markup_changes_no_reading(markup_format, options):
    expected = warraq.transliterate(TEXT, **options)
    assert "الشيخ" in re.sub("[\u064b-\u0652]", "", expected)
    for seed in SEEDS:
        source = build_random_file(markup_format, seed)
        result = convert_content(source, markup_format.name, lambda text: warraq.transliterate(text, **options))
        assert get_text(markup_format, result) == expected, f"seed={seed}"


@pytest.mark.parametrize("markup_format", FORMATS.values(), ids=FORMATS)
def test_only_text_changes(markup_format):
    # Word runs also receive their language and direction, and lxml writes an empty element in its short form.
    ignored_markup = re.compile(r"<\?xml .*?\?>\n|</?w:[pr]Pr>|<w:(?:rtl|lang|bidi)\b[^>]*>|</?office:auto[^>]*>")
    for seed in SEEDS:
        source = build_random_file(markup_format, seed)
        result = get_markup(markup_format, convert_content(source, markup_format.name))
        expected = map_letters(get_markup(markup_format, source))
        assert ignored_markup.sub("", result) == ignored_markup.sub("", expected), f"seed={seed}"


@pytest.mark.parametrize("markup_format", FORMATS.values(), ids=FORMATS)
def test_inserted_text_and_changed_punctuation_are_written(markup_format):
    def edit_text(text):
        """Append the citation to the last span, which in some formats is a read-only line break."""
        body = text.rstrip("\n")
        return map_letters(body).replace(",", "،").replace("'", "") + " (التكوين ١: ١)" + text[len(body) :]

    for seed in SEEDS:
        result = convert_content(build_random_file(markup_format, seed), markup_format.name, edit_text)
        assert get_text(markup_format, result) == edit_text(TEXT), f"seed={seed}"


def test_alto_words_are_read_in_context():
    expected = warraq.transliterate(TEXT).split()
    for seed in SEEDS:
        random = Random(seed)
        separators = ["", "<SP/>", "</TextLine><TextLine>"]
        strings = "".join(f'<String CONTENT="{escape(word)}"/>{random.choice(separators)}' for word in TEXT.split())
        source = f"<alto><TextLine>{strings}</TextLine></alto>"
        result = convert_content(source, "xml", warraq.transliterate)
        value = re.compile('"(.*?)"')
        assert [unescape(word) for word in value.findall(result)] == expected, f"seed={seed}"
        assert value.sub("", result) == value.sub("", source)
