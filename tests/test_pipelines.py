"""The idioms of transformers' pipelines."""

import pandas as pd
import pytest
import torch
from datasets import Dataset
from test_stored_models import FORMAT_1, TASKS, read_recorded_texts
from transformers import AutoModel, AutoTokenizer, pipeline
from transformers.pipelines.pt_utils import KeyDataset

import warraq
import warraq.pipelines


@pytest.fixture(scope="module", params=TASKS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def pipe(name):
    return pipeline(TASKS[name], model=FORMAT_1 / name)


def get_texts(results):
    return [result["text"] for result in results]


def test_datasets_are_accepted(pipe, name):
    texts, expected = read_recorded_texts(name)
    dataset = Dataset.from_dict({"text": texts})
    assert get_texts(pipe(dataset["text"], num_workers=2)) == expected
    assert get_texts(pipe(pd.Series(texts))) == expected
    stream = dataset.to_iterable_dataset()
    for inputs in (KeyDataset(dataset, "text"), KeyDataset(stream, "text"), stream["text"], iter(texts)):
        results = pipe(inputs, batch_size=2)
        assert get_texts([next(results), *results]) == expected


def test_workers_keep_the_order():
    dataset = KeyDataset(Dataset.from_dict({"text": list(map(str, range(600)))}), "text")
    pipe = pipeline("transliteration", model=FORMAT_1 / "gru-ctc", num_workers=2)
    assert get_texts(pipe(dataset)) == list(map(str, range(600)))


@pytest.mark.parametrize("create_table", [dict, pd.DataFrame, Dataset.from_dict])
def test_mapping_or_table_is_rejected(pipe, create_table):
    with pytest.raises(TypeError, match="expected text as str"):
        pipe(create_table({"text": ["a"]}))


def test_steps_can_be_called_separately(pipe, name):
    texts, expected = read_recorded_texts(name)
    assert pipe.postprocess([pipe.forward(chunk) for chunk in pipe.preprocess(texts[0])]) == {"text": expected[0]}
    assert pipe.run_single("", {}, {}, {}) == {"text": ""}


def test_long_text_is_preprocessed_in_several_chunks():
    pipe = pipeline("transliteration", model=FORMAT_1 / "gru-ctc")
    chunks = [pipe.forward(chunk) for chunk in pipe.preprocess("וצל כתאבך יא מולאי " * 1100)]
    assert [chunk["is_last"] for chunk in chunks] == [False, True]
    assert pipe.postprocess(chunks, keep_hebrew=False, marks=False)["text"] == "وصل كتابك يا مولاي " * 1100


def test_model_object_finds_its_processor_and_runs_without_dropout(name):
    texts, expected = read_recorded_texts(name)
    model = AutoModel.from_pretrained(FORMAT_1 / name, dropout=0.9).train()
    pipe = pipeline(TASKS[name], model=model, tokenizer=AutoTokenizer.from_pretrained(FORMAT_1 / name))
    assert get_texts(pipe(texts)) == expected
    assert model.training


def test_new_model_requires_a_processor():
    config_class, model_class, _ = warraq.pipelines.ARCHITECTURES["lstm-attention"]
    with pytest.raises(ValueError, match="processor="):
        pipeline("diacritization", model=model_class(config_class(hidden_size=8)))


def test_bfloat16_model_runs_and_loads_in_the_api(name, tmp_path):
    texts, expected = read_recorded_texts(name)
    pipe = pipeline(TASKS[name], model=FORMAT_1 / name, dtype=torch.bfloat16)
    pipe.save_pretrained(tmp_path)
    convert = warraq.transliterate if TASKS[name] == "transliteration" else warraq.diacritize
    outputs = pipe(texts[0])["text"], pipe.run_single(texts[0], {}, {}, {})["text"], convert(texts[0], model=tmp_path)
    assert [text.split()[:4] for text in outputs] == [expected[0].split()[:4]] * 3


def test_edit_of_weight_data_changes_the_output():
    pipe = pipeline("transliteration", model=FORMAT_1 / "gru-ctc", keep_hebrew=False)
    assert pipe("וצל")["text"] == "وصل"
    pipe.model.ctc_head.weight.data.neg_()
    assert pipe("וצל")["text"] != "وصل"
    pipe.model.ctc_head.weight.data.neg_()
    assert pipe("וצל")["text"] == "وصل"


def test_edit_of_word_embeddings_changes_the_scores():
    pipe = pipeline("diacritization", model=FORMAT_1 / "tagger", return_words=True)
    before = pipe("قال الشيخ")
    pipe.model.word_embedding.weight.data.add_(5)
    assert pipe("قال الشيخ") != before


def test_vowels_option_adds_marks():
    pipe = pipeline("transliteration", model=FORMAT_1 / "gru-ctc")
    text = pipe("וצל כתאבך", vowels=True, keep_hebrew=False)["text"]
    assert text.startswith("وَصَلَ كِتَاب")
