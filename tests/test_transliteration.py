"""The shipped model, through the API and the pipeline."""

import inspect
import re
from random import Random

import pytest
from conftest import load_cases
from datasets import Dataset
from transformers import pipeline

import warraq
import warraq.pipelines
from warraq.modeling.decoding_rendering import render_word
from warraq.modeling.text_hebrew import APOSTROPHES
from warraq.modeling.text_letters import MARKS, SHADDA


@pytest.fixture(scope="module")
def pipe():
    return pipeline("transliteration")


@pytest.mark.parametrize("case", load_cases("transliteration_cases.jsonl"))
def test_input_form_is_read(case):
    assert re.sub(f"[{MARKS}]", "", warraq.transliterate(case["input"])) == case["expected"]


def test_context_disambiguates_readings():
    assert warraq.transliterate("יג'ב אן יכון כד'לך").split()[1] == "أن"
    assert warraq.transliterate("ואעלם אן אלעאלם מחדת'").split()[1] == f"أن{SHADDA}"
    assert warraq.transliterate("סאפעל ד'לך אן שא אללה").split()[2] == "إن"


def test_hebrew_can_be_transliterated_too(letter):
    assert "ואהבת לרעך כמוך" in warraq.transliterate(letter)
    assert not re.search("[א-ת]", warraq.transliterate(letter, keep_hebrew=False))


@pytest.mark.parametrize("keep_hebrew", [True, False])
def test_nothing_but_hebrew_script_changes(letter, keep_hebrew):
    noise = [*"[]()<>{}/|⟦⟧.,:\"'\u05f3\u05f4 \t\n\u00a0\u200f\u0307\u05bf\u05b4\u0651\ufb4f\ue000-־7x", "\r\n", "😀"]
    converted_characters = re.compile(
        f"[\u0300-\u036f\u0591-\u05bd\u05bf-\u05f2\ufb1d-\ufb4f\u0621-\u0652{APOSTROPHES}]"
    )
    random, texts = Random(0), []
    for _ in range(300):
        characters = list(letter[random.randrange(len(letter)) :])
        for _ in range(random.randrange(60)):
            characters.insert(random.randint(0, len(characters)), random.choice(noise))
        # A double quote after a final alif may be converted to tanwin.
        texts.append(re.sub("א[^\\sא-ת]*", lambda match: re.sub('["״]', "", match.group()), "".join(characters)))
    for text, result in zip(texts, warraq.transliterate(texts, keep_hebrew=keep_hebrew), strict=True):
        assert converted_characters.sub("", result) == converted_characters.sub("", text)
        assert len(result.split()) == len(text.split())


def test_pipeline_matches_the_api_for_any_batch_size(pipe, letter):
    texts = [letter * 12, "", *letter.splitlines(), "no Hebrew letters"]
    expected = [{"text": warraq.transliterate(text)} for text in texts]
    assert pipe(texts) == pipe(texts, batch_size=1) == expected
    assert pipe(texts[0]) == expected[0]


def test_the_pipeline_takes_any_collection(pipe, letter):
    lines = letter.splitlines()
    column = Dataset.from_dict({"text": lines})["text"]
    assert pipe(tuple(lines)) == pipe(column) == list(pipe(iter(lines))) == pipe(lines)
    assert pipe([]) == warraq.transliterate([]) == []


def test_word_offsets_index_a_long_source(pipe, letter):
    text = "1\t" + letter * 12
    result = pipe(text, return_words=True)
    rebuilt, offset = "", 0
    for word in result["words"]:
        assert text[word["start"] : word["end"]] == word["source"]
        assert 0 < word["score"] <= 1
        rebuilt, offset = rebuilt + text[offset : word["start"]] + word["text"], word["end"]
    assert rebuilt + text[offset:] == result["text"]
    assert {word["language"] for word in result["words"]} == {"arabic", "hebrew", "mixed"}


def test_an_ambiguous_word_has_ranked_alternatives(pipe):
    [word] = pipe("אן", return_words=True, keep_hebrew=False)["words"]
    scores = [word["score"], *(alternative["score"] for alternative in word["alternatives"])]
    assert len(scores) > 2
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) <= 1.001


def test_a_saved_pipeline_reloads(pipe, letter, tmp_path):
    pipe.save_pretrained(tmp_path)
    assert pipeline("transliteration", model=str(tmp_path))(letter) == pipe(letter)
    assert warraq.transliterate(letter, model=tmp_path) == pipe(letter)["text"]


@pytest.mark.parametrize("text", [None, 5, b"bytes", [None]])
def test_non_string_input_is_rejected(pipe, text):
    for function in (warraq.transliterate, pipe):
        with pytest.raises(TypeError, match="expected text"):
            function(text)


def test_unknown_option_is_rejected(pipe):
    with pytest.raises(TypeError, match="keep_hebrw"):
        pipe("שי", keep_hebrw=False)


@pytest.mark.parametrize(
    ("options", "message"), [({"marks": "false"}, "marks .*'false'"), ({"return_words": True}, "pipeline")]
)
def test_invalid_option_is_rejected(options, message):
    with pytest.raises(TypeError, match=message):
        warraq.transliterate("שי", **options)


def test_mapping_is_rejected_instead_of_converting_its_keys():
    with pytest.raises(TypeError, match="dict"):
        warraq.transliterate({"text": "שי"})


def test_api_signature_lists_the_options():
    parameters = inspect.signature(warraq.transliterate).parameters
    assert parameters["keep_hebrew"].default is True
    assert "join_articles: join a detached article" in warraq.transliterate.__doc__


def test_a_reading_without_the_detached_article_loses_no_word():
    assert render_word("אל אללה", "الله") == "ال الله"
