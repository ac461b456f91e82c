import pytest
from conftest import read_lines

import warraq


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "ג'אא אלשי[ך'] מן גיר מדינה, 12 פארץ'"),
        ({"dot": "none"}, "גאא אלשי[ך] מן גיר מדינה, 12 פארץ"),
        ({"dot": "geresh", "dotted_gimel": "ghayn", "ta_marbuta": True}, "גאא אלשי[ך׳] מן ג׳יר מדינה׳, 12 פארץ׳"),
    ],
)
def test_to_judeo_arabic_follows_convention(options, expected):
    assert warraq.to_judeo_arabic("جَاءَا الشّيـ[خ] من غير مدينة, 12 فأرض", **options) == expected


@pytest.mark.parametrize("parameter", ["dot", "dotted_gimel"])
def test_to_judeo_arabic_rejects_unknown_convention(parameter):
    with pytest.raises(ValueError, match=f"{parameter}='star' must be one of"):
        warraq.to_judeo_arabic("من", **{parameter: "star"})


@pytest.mark.parametrize("dot", ["apostrophe", "geresh", "dot", "rafe", "none"])
def test_search_key_is_equal_in_both_scripts(dot):
    for line in read_lines("vocalised.txt"):
        assert warraq.search_key(warraq.to_judeo_arabic(line, dot=dot, dotted_gimel="ghayn")) == warraq.search_key(line)


@pytest.mark.parametrize(
    ("judeo_arabic", "arabic"),
    [("אלכ[תא]ב", "الْكِتَابُ"), ("קאלו עלא אלאלאה.", "قالوا على الإله"), ("שי", "شيء"), ("אייאם Recto", "أيّام recto")],
)
def test_search_key_ignores_spelling_variants(judeo_arabic, arabic):
    assert warraq.search_key(judeo_arabic) == warraq.search_key(arabic)


def test_search_key_distinguishes_different_words():
    words = ["كتب", "كتاب", "كاتب", "إلى", "إلا", "قال", "قيل", "12", "13"]
    assert len(set(map(warraq.search_key, words))) == len(words)


def test_arabic_readings_are_ranked_and_limited_to_count():
    assert {"أن", "إن"} <= set(warraq.arabic_readings("אן"))
    readings = warraq.arabic_readings("כרג עלי אלמדינה", 3)
    assert readings[0] == "خرج على المدينة"
    assert len(set(readings)) == len(readings) <= 3
    assert warraq.arabic_readings("Recto") == ["Recto"]


@pytest.mark.parametrize(
    ("query", "matching", "not_matching"),
    [
        ("כרג", ["خرج", "خَرَجَ", "خـ[ر]ج", "كرغ"], ["حرج", "خارج"]),
        ("כ'רג", ["خرج"], ["كرج"]),
        ("אלמדינה", ["المدينة", "المدينه", "ٱلْمَدِينَةِ"], ["مدينة"]),
        ("שי", ["شيء", "شئ", "شى"], ["شيخ"]),
        ("אלסמא", ["السماء"], ["السم"]),
        ("קאלו עלא", ["قالوا على", "قَالُوا،\nعَلَى"], ["قالواعلى"]),
        ("האדא", ["هذا", "هٰذَا", "هاذا"], ["هذه"]),
        ("אייאם 12", ["أيّام 12"], ["أيام 13"]),
        ("אללדי", ["الذي"], ["التي"]),
    ],
)
def test_to_arabic_regex_matches_spelling_variants(query, matching, not_matching):
    pattern = warraq.to_arabic_regex(query)
    assert [text for text in matching + not_matching if pattern.fullmatch(text)] == matching


@pytest.mark.parametrize("dot", ["apostrophe", "rafe", "none"])
def test_to_arabic_regex_matches_source_of_converted_text(dot):
    for line in read_lines("vocalised.txt"):
        assert warraq.to_arabic_regex(warraq.to_judeo_arabic(line, dot=dot)).search(line)


def test_to_arabic_regex_whole_words_excludes_affixed_matches():
    text = "وَالْكِتَابُ كِتَابُهُ كِتَابٌ"
    assert len(warraq.to_arabic_regex("כתאב").findall(text)) == 3
    assert warraq.to_arabic_regex("כתאב", whole_words=True).findall(text) == ["كِتَابٌ"]


def test_to_arabic_regex_rejects_query_without_words():
    with pytest.raises(ValueError, match="contains no word"):
        warraq.to_arabic_regex(" ... ")
