import pytest
from test_stored_models import FORMAT_1
from transformers import AutoProcessor, AutoTokenizer

import warraq.pipelines  # noqa: F401
from warraq.modeling.text_letters import SHADDA


@pytest.fixture(scope="module", params=["format 1", "saved again"])
def tokenizer(request, tmp_path_factory):
    if request.param == "format 1":
        return AutoTokenizer.from_pretrained(FORMAT_1 / "gru-ctc")
    directory = tmp_path_factory.mktemp("tokenizer")
    AutoProcessor.from_pretrained(FORMAT_1 / "gru-ctc").save_pretrained(directory)
    return AutoTokenizer.from_pretrained(directory)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("מלך בן אדם", "מלכ בנ אדמ"),
        ("כ\N{HEBREW PUNCTUATION GERESH}רג\N{COMBINING DOT ABOVE}", "כ'רג'"),
        ("[אל]כ[תא]ב\nפי", "אלכתאב פי"),
        ("ד\N{HEBREW POINT QAMATS}ב\N{HEBREW POINT QAMATS}ר", "דבר"),
        ("\N{HEBREW LIGATURE ALEF LAMED}י", "אלי"),
    ],
)
def test_hebrew_script_is_normalized(tokenizer, text, expected):
    assert "".join(tokenizer.tokenize(text)) == expected


def test_decoding_restores_final_letters(tokenizer):
    text = "מלך בן אדם, אלארץ' ע\"ס."
    assert tokenizer.decode(tokenizer(text)["input_ids"]) == text


def test_unknown_character_is_not_padding(tokenizer):
    input_ids = tokenizer(["אx", "אבג"], padding=True)["input_ids"]
    assert tokenizer.convert_ids_to_tokens(input_ids[0]) == ["א", "<unk>", "<blank>"]


def test_text_target_uses_the_arabic_vocabulary(tokenizer):
    encoding = tokenizer(["ת'ם וצל", "פי"], text_target=[f"ثُم{SHADDA} وَصَلَ", "في"], padding=True, return_tensors="np")
    decoded = tokenizer.batch_decode(encoding["labels"], use_target_tokenizer=True, skip_special_tokens=True)
    assert decoded == [f"ثم{SHADDA} وصل", "في"]
    assert tokenizer(text_target="في")["input_ids"] == encoding["labels"][1, :2].tolist()


def test_offsets_refer_to_the_processor(tokenizer):
    with pytest.raises(ValueError, match="return_words=True"):
        tokenizer("מלך", return_offsets_mapping=True)


@pytest.mark.parametrize("name", ["tagger", "lstm-attention"])
def test_arabic_is_normalized_and_decoded(name):
    tokenizer = AutoTokenizer.from_pretrained(FORMAT_1 / name)
    encoding = tokenizer("ﻻ \N{ARABIC LETTER KEHEH}تـ[ا]ب", text_target="لَا كِتَابَ")
    assert tokenizer.decode(encoding["input_ids"]) == "لا كتاب"
    assert tokenizer.decode(encoding["labels"]) == "لَا كِتَابَ"
