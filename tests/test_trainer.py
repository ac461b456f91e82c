"""Labels from `text_target`, the collators, and training with a plain `Trainer`."""

import runpy
import sys
from functools import cache

import pytest
import torch
from conftest import ROOT
from datasets import Dataset
from test_stored_models import FORMAT_1, TASKS
from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments

import warraq
from warraq.pipelines import DataCollatorForDiacritization, DataCollatorForTransliteration

COLLATORS = {"transliteration": DataCollatorForTransliteration, "diacritization": DataCollatorForDiacritization}
PAIRS = {
    "transliteration": {
        "source": ["חדר אלתגאר", "12", "קאל פי אלתורה"],
        "target": ["حضر التجار", "12", "قال في الתורה"],
    },
    "diacritization": {"source": ["حضر التجار", "12", "قال في بيت"], "target": ["حَضَرَ التُّجَّارُ", "12", "قَالَ فِي بَيْتٍ"]},
}


@cache
def load_processor(name):
    return AutoProcessor.from_pretrained(FORMAT_1 / name)


def decode_readings(processor, inputs):
    return processor.batch_decode(inputs["labels"], skip_special_tokens=True)


def test_transliteration_labels_follow_words():
    processor = load_processor("gru-ctc")
    inputs = processor("[ו]קאל: שלום 12 פי,מן אלתורה", text_target="[وَ]قال: שלום ١٢ في،من الתורה")
    assert decode_readings(processor, inputs) == ["وقال", "", "في", "من", ""]
    assert inputs["hebrew_labels"].tolist() == [0, 1, 0, 0, 1]


def test_detached_article_is_labelled_with_its_noun():
    processor = AutoProcessor.from_pretrained(warraq.checkpoint_path("transliterator"))
    assert decode_readings(processor, processor("פי אל מדינה", text_target="في ال مدينة")) == ["في", "المدينة"]


def test_each_word_of_a_long_text_is_labelled_once():
    processor = load_processor("gru-ctc")
    readings = decode_readings(processor, processor("פי מן קאל " * 150, text_target="في من قال " * 150))
    assert list(filter(None, readings)) == ["في", "من", "قال"] * 150


def test_bare_letters_of_a_partly_vocalised_word_have_no_label():
    labels = load_processor("tagger")("في كتب", text_target="فِي كُتب")["labels"].tolist()
    id2label = AutoModel.from_pretrained(FORMAT_1 / "tagger").config.id2label
    assert [id2label.get(label) for label in labels] == ["kasra", "none", "damma", None, None]


@pytest.mark.parametrize(
    ("name", "text", "target", "message"),
    [
        ("gru-ctc", "פי מן", "في", "2 white-space tokens, but text_target has 1"),
        ("gru-ctc", ["פי", "מן"], ["في"], "2 items, but text_target has 1"),
        ("tagger", "في بيت", "فِي دَارٍ", "only marks"),
        ("lstm-attention", "في", "فِي دَارٍ", "3 more letters"),
    ],
)
def test_mismatched_target_is_rejected(name, text, target, message):
    with pytest.raises(ValueError, match=message):
        load_processor(name)(text, text_target=target)


@pytest.mark.parametrize("name", TASKS)
def test_collated_rows_have_the_loss_of_one_encoding(name):
    processor = load_processor(name)
    model = AutoModel.from_pretrained(FORMAT_1 / name)
    collator = COLLATORS[TASKS[name]](processor)
    sources, targets = PAIRS[TASKS[name]].values()
    rows = [processor(source, text_target=target) for source, target in zip(sources, targets, strict=True)]
    expected = model(**processor(sources, text_target=targets)).loss
    assert expected > 0
    torch.testing.assert_close(model(**collator(rows)).loss, expected)
    assert model(**collator([rows[1]])).loss == 0


@pytest.mark.parametrize("name", TASKS)
def test_plain_trainer_lowers_the_evaluation_loss(name, tmp_path):
    processor = load_processor(name)
    dataset = Dataset.from_dict(PAIRS[TASKS[name]]).map(
        lambda rows: processor(rows["source"], text_target=rows["target"], return_tensors=None), batched=True
    )
    trainer = Trainer(
        model=AutoModel.from_pretrained(FORMAT_1 / name),
        args=TrainingArguments(tmp_path, max_steps=8, learning_rate=2e-2, use_cpu=True, save_strategy="no"),
        train_dataset=dataset,
        eval_dataset=dataset,
        data_collator=COLLATORS[TASKS[name]](processor),
    )
    initial_loss = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < 0.7 * initial_loss
    assert not trainer.model_accepts_loss_kwargs


@pytest.mark.parametrize("batch_size", [1, 2, 8])
def test_trainer_predicts_every_letter(tmp_path, batch_size):
    processor = load_processor("tagger")
    trainer = Trainer(
        model=AutoModel.from_pretrained(FORMAT_1 / "tagger"),
        args=TrainingArguments(tmp_path, per_device_eval_batch_size=batch_size, use_cpu=True),
        data_collator=DataCollatorForDiacritization(processor),
    )
    prediction = trainer.predict([processor("في بيت", text_target="فِي بَيْتٍ")] * 3)
    assert (prediction.predictions.shape, prediction.label_ids.shape) == ((15, 16), (15,))


@pytest.mark.parametrize("name", TASKS)
def test_predictions_include_an_incomplete_last_batch(name, tmp_path):
    processor = load_processor(name)
    model = AutoModel.from_pretrained(FORMAT_1 / name)
    collator = COLLATORS[TASKS[name]](processor)
    sources, targets = PAIRS[TASKS[name]].values()
    rows = [processor(sources[2] * 4, text_target=targets[2] * 4)] * 3
    trainer = Trainer(model, TrainingArguments(tmp_path, use_cpu=True), data_collator=collator)
    predictions = trainer.predict(rows).predictions
    logits = predictions[0] if isinstance(predictions, tuple) else predictions
    assert logits.shape == model(**collator(rows)).logits.shape


def test_example_trains_a_model_that_is_no_worse(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["train_with_trainer.py", str(tmp_path)])
    scores = runpy.run_path(str(ROOT / "examples" / "train_with_trainer.py"))["scores"]
    assert scores["after"]["ler"] <= scores["before"]["ler"]
    assert warraq.transliterate("וצל כתאבך", model=tmp_path) == "وصل كتابك"
