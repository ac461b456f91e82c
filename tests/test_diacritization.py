"""The shipped diacritizers, through the API and the pipeline."""

import re
import unicodedata
from random import Random

import numpy as np
import pytest
import torch
from conftest import load_cases, read_lines
from transformers import AutoModel, AutoProcessor, pipeline

import warraq
import warraq.pipelines
from warraq.inference.runner import Runner
from warraq.metrics.diacritic_errors import count_diacritic_errors, strip_house_style
from warraq.metrics.error_rates import compute_percentage
from warraq.modeling.configuration_diacritizers import LstmAttentionConfig
from warraq.modeling.modeling_lstm_attention import LstmAttentionForDiacritization
from warraq.modeling.text_arabic import ARABIC_WORD, is_fully_vocalised, normalize_arabic_word
from warraq.modeling.text_letters import MARKS, SHADDA, TANWIN, VOWELS

REFERENCE = "\n".join(read_lines("vocalised.txt"))
UNVOCALISED = re.sub(f"[{MARKS}]", "", REFERENCE)
SUKUN = "\N{ARABIC SUKUN}"
INVALID_MARKS = re.compile(
    f"[{VOWELS}{TANWIN}]{SHADDA}?[{VOWELS}{TANWIN}]|{SHADDA}[{SHADDA}{SUKUN}]|[اةء]{SHADDA}|آ[{MARKS}]"
    f"|(?<![^ \n]).[{SHADDA}{SUKUN}]|[{TANWIN}][ء-ي][{MARKS}]*[ء-ي]|إ[\N{ARABIC FATHA}\N{ARABIC DAMMA}{SUKUN}]"
)


@pytest.fixture(scope="module")
def pipe():
    return pipeline("diacritization")


def has_only_added_marks(text, result):
    return re.fullmatch("".join(f"{re.escape(character)}[{MARKS}]*?" for character in text), result) is not None


def predict_neutral_marks(text):
    spellings = map(normalize_arabic_word, ARABIC_WORD.findall(warraq.diacritize(text)))
    return [strip_house_style(spelling._replace(letters=spelling.letters.replace("ى", "ي"))) for spelling in spellings]


def generate_noisy_texts(count):
    noise = [*f"[]()<>/⟦⟧.،: \t\n\u00a0\u200f\u0640\u0654\u0670\u0671\u06cc\ufefb\ufef7\ufdf2\ue000ש7x{MARKS}", "😀"]
    random = Random(0)
    for _ in range(count):
        start = random.randrange(1, len(UNVOCALISED))
        characters = list(random.choice([UNVOCALISED, REFERENCE])[start : start + 80])
        for _ in range(random.randrange(20)):
            characters.insert(random.randint(0, len(characters)), random.choice(noise))
        yield "".join(characters)


@pytest.mark.parametrize("case", load_cases("diacritization_cases.jsonl"))
def test_input_form_is_normalized(case):
    result = warraq.diacritize(case["input"])
    assert has_only_added_marks(case["input"], result)
    if "same_as" in case:
        assert case["same_as"] != case["input"]
        assert predict_neutral_marks(case["input"]) == predict_neutral_marks(case["same_as"])
    else:
        assert unicodedata.normalize("NFC", result).startswith(unicodedata.normalize("NFC", case["starts_with"]))


def test_prose_is_fully_vocalised_with_few_errors():
    result = warraq.diacritize(UNVOCALISED, style="full")
    assert all(is_fully_vocalised(normalize_arabic_word(word)) for word in ARABIC_WORD.findall(result))
    assert compute_percentage(count_diacritic_errors([result], [REFERENCE])["wer"]) < 10


def test_style_selects_the_convention():
    text = "خرج من المدينة إلى البحر"
    assert warraq.diacritize(text).split()[1::2] == ["مِنْ", "إلَى"]
    assert warraq.diacritize(text, style="full").split()[1::2] == ["مِنَ", "إِلَى"]
    with pytest.raises(ValueError, match=r"style must be one of .*'ful'"):
        warraq.diacritize(text, style="ful")


def test_case_endings_can_be_omitted():
    assert warraq.diacritize("قرأ الشيخ كتابا", case_endings=False) == f"قَرَأ الش{SHADDA}\N{ARABIC FATHA}يْخ كِتَابا"


def test_typed_vowel_conditions_the_prediction():
    assert warraq.diacritize("ثم كُتب الكتاب").split()[1] == "كُتِبَ"
    assert warraq.diacritize("كَتب زيد الكتاب").endswith("الْكِتَابَ")


def test_prefix_of_a_hebrew_word_gets_no_marks():
    assert warraq.diacritize("قال الחכמים في ذلك").split()[:2] == ["قَالَ", "الחכמים"]


@pytest.mark.parametrize(("model", "count"), [(None, 1000), ("lstm-attention", 60)])
def test_all_input_characters_are_kept(model, count):
    texts = list(generate_noisy_texts(count))
    assert all(map(has_only_added_marks, texts, warraq.diacritize(texts, model=model)))


def test_diacritization_is_idempotent():
    once = warraq.diacritize([UNVOCALISED, *generate_noisy_texts(1000)])
    assert warraq.diacritize(once) == once


@pytest.mark.parametrize("style", ["tashkeela", "qamus"])
def test_random_logits_decode_to_valid_marks(tiny_tagger, style):
    runner, random = Runner(tiny_tagger), np.random.default_rng(0)
    runner.backend = lambda inputs: {"logits": random.normal(size=(inputs["word_lengths"].sum(), 16))}
    [result] = runner((UNVOCALISED + " آخر ") * 30, style=style)
    assert INVALID_MARKS.findall(result["text"]) == []


def test_pipeline_matches_the_api_for_any_batch_size(pipe):
    texts = [UNVOCALISED * 6, "", *UNVOCALISED.splitlines(), "no Arabic letters"]
    assert pipe(texts) == pipe(texts, batch_size=1) == [{"text": warraq.diacritize(text)} for text in texts]


def test_words_have_offsets_and_alternatives(pipe):
    result = pipe(UNVOCALISED * 6, return_words=True)
    assert [(UNVOCALISED * 6)[word["start"] : word["end"]] for word in result["words"]] == ARABIC_WORD.findall(
        UNVOCALISED * 6
    )
    assert [word["text"] for word in result["words"]] == ARABIC_WORD.findall(result["text"])
    [word] = pipe("علم", return_words=True)["words"]
    scores = [word["score"], *(alternative["score"] for alternative in word["alternatives"])]
    assert len(scores) > 2
    assert sum(scores) <= 1.001


def test_the_pipeline_loads_the_named_checkpoint():
    result = pipeline("diacritization", model=warraq.checkpoint_path("lstm-attention"))(UNVOCALISED)["text"]
    assert result == warraq.diacritize(UNVOCALISED, model="lstm-attention") != UNVOCALISED


def test_free_and_constrained_decoding_agree_on_training_text(tiny_lstm):
    model, processor = AutoModel.from_pretrained(tiny_lstm), AutoProcessor.from_pretrained(tiny_lstm)
    inputs = processor(UNVOCALISED.splitlines()[0])
    constrained, free = (
        processor.tokenizer.batch_decode(model.generate(**inputs, constrained=is_constrained), skip_special_tokens=True)
        for is_constrained in (True, False)
    )
    assert constrained[0] == free[0] == " " + " ".join(REFERENCE.split()[:5]) + " "


def test_input_feeding_trains_and_decodes_without_changing_a_letter(tiny_lstm):
    processor = AutoProcessor.from_pretrained(tiny_lstm)
    model = LstmAttentionForDiacritization(LstmAttentionConfig(hidden_size=16, input_feeding=True))
    model(**processor("قال"), labels=torch.tensor([processor.tokenizer("_قَالَ_")["input_ids"]])).loss.backward()
    assert model.decoder.weight_ih_l0.grad[:, -16:].abs().sum() > 0
    assert has_only_added_marks(
        UNVOCALISED, processor.post_process(model(**processor(UNVOCALISED)), UNVOCALISED)["text"]
    )
