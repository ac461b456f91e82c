"""JSON and JSON Lines."""

import json
from random import Random

import pytest
from document_helpers import convert, expand_template, map_letters

from warraq.documents import json as json_reader

TEMPLATES = {
    "layout": ("json", '{ "title": "וצל", "size": 1.50,\n"text": {"וצל": [["«וצל»", ""], null]}}'),
    "all strings": ("json", '["«וצל»", {"a": "«מן» \\ud800", "image": "כתאב.jpg"}]'),
    "HTML": ("json", '["«וצל» <i title=\\"וצל\\">«אלכ»</i>«תאב»<br>«מן» <code>וצל</code>"]'),
    "remark in angle brackets": ("json", '["«וצל» <margin «מן אלשיך»> a<b «מן»> &copy"]'),
    "remark beside HTML": ("json", '["<b>«וצל»</b> <illegible «כתאב»> <code> «מן» <!«מן»"]'),
    "records": ("jsonl", '{"id":"וצל","text":"«וצל»"}\r\n\r\n{"id": "וצל"}\r\n{"text": "«מן»"}'),
    "first record without text": ("jsonl", '{"title": "וצל"}\n{"text": "«וצל»", "title": "כתאב"}\n'),
    "no record with text": ("jsonl", '\ufeff{"a": "«וצל»"}\n{"b": "«מן»"}\n'),
}


@pytest.mark.parametrize(("format_name", "template"), TEMPLATES.values(), ids=TEMPLATES)
def test_only_selected_strings_change(format_name, template):
    source, expected = expand_template(template)
    assert convert(source, format_name)[0] == expected


def test_unconverted_words_are_counted_by_reason():
    output, counts = convert('{"he": ["וצל"], "text": "מן אלשיך", "שם": 1}', "json", fields=["he"])
    assert output == '{"he": ["وصل"], "text": "מן אלשיך", "שם": 1}'
    assert counts == {"fields that are not selected": 2, "keys": 1}


def test_default_field_beyond_the_lookahead_is_an_error(monkeypatch):
    monkeypatch.setattr(json_reader, "MAX_LOOKAHEAD_CHARACTERS", 20)
    with pytest.raises(ValueError, match=r"line 4 .* --field"):
        convert('{"title": "וצל"}\n' * 3 + '{"text": "וצל"}', "jsonl")


@pytest.mark.parametrize(
    ("format_name", "source", "fields", "message"),
    [
        ("json", '["וצל"', [], "not valid JSON"),
        ("json", "{}\n{}", [], "--format jsonl"),
        ("json", "[" * 300 + "]" * 300, [], "256"),
        ("json", "[" * 100_000, [], "256"),
        ("json", '{"he": "וצל"}', ["ja"], "no field 'ja'; its fields include 'he'"),
        ("jsonl", '{"he": "וצל"}', ["ja"], "no field 'ja'"),
        ("jsonl", '["וצל"]', ["ja"], "no field 'ja'"),
        ("jsonl", '["וצל"]\n["וצ', [], "line 2"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_invalid_json_is_rejected(format_name, source, fields, message):
    with pytest.raises(ValueError, match=message):
        convert(source, format_name, fields=fields)


def create_random_values(random, depth=0):
    """Return a JSON value, and the same value with its strings converted."""
    kind = random.choice(["string", "string", "scalar", "array", "object"] if depth < 3 else ["string"])
    if kind == "scalar":
        return (random.choice([None, True, 1.5, -7]),) * 2
    if kind == "string":
        tokens = ["וצל", "כתאב", " ", '"', "\\", "\n", "<b>", "</b>", "<a ", "<", "&amp;", "&", "\U0001f4dc", "\u2028"]
        text = "".join(random.choices(tokens, k=random.randrange(7)))
        return text, map_letters(text)
    items, converted_items = zip(*(create_random_values(random, depth + 1) for _ in range(3)), strict=True)
    if kind == "array":
        return items, converted_items
    keys = ["a", 'ב"', ""]
    return dict(zip(keys, items, strict=True)), dict(zip(keys, converted_items, strict=True))


def test_random_values_keep_their_structure_and_layout():
    random = Random(0)
    for _ in range(200):
        value, expected = create_random_values(random)
        style = {"ensure_ascii": random.random() < 0.5, "indent": random.choice([None, 2])}
        assert convert(json.dumps(value, **style), "json")[0] == json.dumps(expected, **style)
