"""Articles, abbreviations, options and glossaries, with the shipped models."""

import re
from pathlib import Path

import pytest
from conftest import DATA, read_lines

import warraq
from warraq.inference.runner import Runner
from warraq.modeling.text_letters import MARKS


@pytest.fixture(scope="module")
def predict_words():
    runner = Runner(Path(warraq.checkpoint_path("transliterator")))
    return lambda text, **options: runner([text], return_words=True, **options)[0]["words"]


def transliterate_unmarked(text, **options):
    return warraq.transliterate(text, marks=False, **options)


@pytest.mark.parametrize("gap", [" ", "\u00a0", "\n", "\r\n12. ", "] [", "-", " (3) ", " \n\n"])
def test_an_article_is_read_with_its_noun(gap):
    assert transliterate_unmarked(f"וכאן אל{gap}אמר פי אל{gap}מדינה") == f"وكان ال{gap}أمر في ال{gap}مدينة"
    vocalised = warraq.diacritize("وصل كتاب الشيخ")
    assert warraq.diacritize(f"وصل كتاب ال{gap}شيخ") == vocalised.replace("الش", f"ال{gap}ش")


def test_detached_article_is_joined_at_window_boundaries(letter):
    for shift in range(12):
        text = "קאל " * shift + "פי אל מדינה " * 130
        assert transliterate_unmarked(text).split()[shift:] == "في ال مدينة".split() * 130


def test_detached_article_is_a_separate_word(predict_words):
    words = [(word["source"], word["text"], word["start"]) for word in predict_words("פי אל\n2 מדינה")]
    assert words == [("פי", "في", 0), ("אל", "ال", 3), ("מדינה", "مدينة", 8)]


def test_words_that_look_like_the_article_are_not_joined():
    quotation = "ויאמר ה' אל משה לך אל ארץ מצרים"
    assert quotation in transliterate_unmarked(f"כמא קאל {quotation} והדא בין", join_articles=True)
    assert warraq.diacritize("ما بال قوم يقولون").split()[1] == "بَالُ"


@pytest.mark.parametrize(
    ("gap", "joined"),
    [(" ", "في المدينة"), ("\n2 ", "في \n2 المدينة"), ("] [", "في ال][مدينة"), ("]\n", "في ال]\nمدينة")],
)
def test_articles_can_be_joined(gap, joined):
    assert transliterate_unmarked(f"פי אל{gap}מדינה", join_articles=True) == joined


@pytest.mark.parametrize("glossary", [{"מדינה": "مداين"}, {"אלמדינה": "المداين"}])
def test_a_glossarys_reading_is_joined_too(glossary):
    assert transliterate_unmarked("פי אל מדינה", join_articles=True, glossary=glossary) == "في المداين"


def test_shadda_and_tanwin_can_be_left_out():
    text = "ואעלם אן כל שי איצ'א"
    assert (
        transliterate_unmarked(text)
        == re.sub(f"[{MARKS}]", "", warraq.transliterate(text))
        != warraq.transliterate(text)
    )


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("קאל אללה תע'", "abbreviation"),
        ('קאל אלרסול ע"ס', "abbreviation"),
        ('קאל אלרסול ע"אס', "abbreviation"),
        ('קאל רבנו ז"ל', "abbreviation"),
        ("ודפע לה דינ'", "abbreviation"),
        ('ודפע לה י"ב', "numeral"),
        ("ודפע לה ט׳׳ו", "numeral"),
        ("ודפע לה ז'", "numeral"),
        ("ודפע לה ג", "numeral"),
        ("ודפע לה ג[", "word"),
        ("בפצל אללה תע", "abbreviation"),
        ("וקאל 'הדא כתאב'", "word"),
        ("וצל אלשיך'", "word"),
    ],
)
def test_abbreviations_and_numerals_are_recognised(predict_words, text, kind):
    assert predict_words(text)[-1]["kind"] == kind


def test_common_abbreviations_can_be_expanded():
    text = "ומן דלך קו' תע' ללרסול ע\"ס ולקו' פי י\"ב מוצע"
    assert transliterate_unmarked(text) == "ومن ذلك قو' تع' للرسول ع\"س ولقو' في י\"ב موضع"
    assert (
        transliterate_unmarked(text, expand_abbreviations=True)
        == 'ومن ذلك قوله تعالى للرسول عليه السلام ولقوله في י"ב موضع'
    )


def test_an_arabic_prefix_on_a_hebrew_word_is_mixed(predict_words):
    word = predict_words("וקד קאל דלך ואלחכמים איצא")[3]
    assert (word["text"], word["language"]) == ("والחכמים", "mixed")


@pytest.mark.parametrize(
    ("glossary", "text", "expected"),
    [
        ({"עלי": "عليّ"}, "וקאל עלי אלארץ", "وقال عليّ الأرض"),
        ({"ג'מל": "جُمَل"}, "פי ג̇[מ]ל", "في جُ[مَ]ل"),
        ({"כתאב": "כתאב"}, "וצל כת[אב מולאי", "وصل כת[אב مولاي"),
        ({"ברא": "برأ"}, "בראשית ברא אלהים את", "בראשית برأ אלהים את"),
        ({"תע'": "تعالى ذكره"}, "קאל תע׳ פי", "قال تعالى ذكره في"),
        ({"בית דין": "בית דין", "דין": "دَين"}, "עליה דין פי בית דין", "عليه دَين في בית דין"),
        ({"שיך": "شايخ", "כתאב": "كتب"}, "'וצל כתאב' אל שיך", "'وصل كتب' ال شايخ"),
        ({"כ'ל": "خلّ"}, "פי כל יום", "في كل يوم"),
    ],
)
def test_glossary_overrides_the_model(glossary, text, expected):
    assert transliterate_unmarked(text, glossary=glossary) == expected


def test_glossary_reading_has_score_one(predict_words):
    word = predict_words("וצל כתאב", glossary={"כתאב": "כתאב"}, keep_hebrew=False)[1]
    assert (word["text"], word["language"], word["score"], word["alternatives"]) == ("כתאב", "hebrew", 1, [])


def test_typed_vowels_override_a_glossary():
    glossary = {"كتب": "كُتُبٌ", "الى": "إِلَى"}
    first, second, third = warraq.diacritize("ك[ت]ب الى كَتب", glossary=glossary).split()
    assert (first, second) == ("كُ[تُ]بٌ", "اِلَى")
    assert third.startswith("كَ") and not third.startswith("كَتُ")
    assert warraq.transliterate("וצל כתב", vowels=True, glossary=glossary).endswith("كُتُبٌ")


def test_a_stored_glossary_of_format_1_opens():
    text, expected = read_lines("glossary_1_example.txt")
    assert transliterate_unmarked(text, glossary=DATA / "glossary_1.tsv") == expected


@pytest.mark.parametrize(
    "content",
    [
        "עלי\tعليّ",
        "\ufeffword;reading;note\r\n;;\r\nעלי ; عليّ ;a name, in full\r\n\r\n",
        '"Names"\n\n"עלי","عليّ"\n# a remark\n',
    ],
)
def test_a_glossary_reads_as_spreadsheets_save_it(tmp_path, content):
    (tmp_path / "names.CSV").write_bytes(content.encode())
    assert transliterate_unmarked("וקאל עלי אלארץ", glossary=tmp_path / "names.CSV") == "وقال عليّ الأرض"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("עלי عليّ", "line 1: it needs two columns"),
        ("עלי\t", "line 1: עלי has no reading"),
        ("עלי\tعليّ\nעלי\tعلى", "line 2: עלי already has another reading"),
        ("عليّ\tעלי", "line 1: .* wrong order"),
        ("كتب\tكِتَاب", "line 1: .* other letters"),
        ("בית דין\tمحكمة", "as many words"),
        ("# warraq glossary 2\nעלי\tعليّ", "format 2"),
    ],
)
def test_a_bad_glossary_is_refused(tmp_path, content, message):
    (tmp_path / "bad.tsv").write_bytes(content.encode())
    with pytest.raises(ValueError, match=f"bad.tsv: .*{message}"):
        transliterate_unmarked("עלי", glossary=tmp_path / "bad.tsv")


def test_urls_are_unchanged(predict_words):
    text = "וצל https://example.org/וצל_(כתאב)?q=קאל\nwww.example.org/كتاب כתאבך"
    first, *urls, last = warraq.transliterate(text, vowels=True).split()
    assert urls == text.split()[1:3]
    assert re.sub(f"[{MARKS}]", "", f"{first} {last}") == "وصل كتابك"
    assert [text[word["start"] : word["end"]] for word in predict_words(text)] == ["וצל", "כתאבך"]
