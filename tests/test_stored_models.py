"""Format-1 models must load in every release, and give the outputs that were recorded when they were saved.

`data/format_1` holds a tiny model of each architecture from Warraq 0.1.0, with its texts (`.json`) and logits (`.npz`).
Never regenerate these files.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from transformers import AutoModel, AutoProcessor, pipeline

import warraq
import warraq.pipelines

FORMAT_1 = Path(__file__).parent / "data" / "format_1"
TASKS = {"gru-ctc": "transliteration", "tagger": "diacritization", "lstm-attention": "diacritization"}

pytestmark = pytest.mark.parametrize("name", TASKS)


def read_recorded_texts(name):
    record = json.loads((FORMAT_1 / f"{name}.json").read_bytes())
    return record["inputs"], record["outputs"]


def test_api_gives_recorded_text(name):
    texts, expected = read_recorded_texts(name)
    convert = warraq.transliterate if TASKS[name] == "transliteration" else warraq.diacritize
    assert convert(texts, model=FORMAT_1 / name) == expected


def test_pipeline_gives_recorded_text(name):
    texts, expected = read_recorded_texts(name)
    assert [result["text"] for result in pipeline(TASKS[name], model=FORMAT_1 / name)(texts)] == expected


def test_auto_classes_give_recorded_logits_and_text(name):
    texts, expected = read_recorded_texts(name)
    processor = AutoProcessor.from_pretrained(FORMAT_1 / name)
    outputs = AutoModel.from_pretrained(FORMAT_1 / name)(**processor(texts))
    with np.load(FORMAT_1 / f"{name}.npz") as recorded:
        assert list(outputs) == list(recorded)
        for key, logits in recorded.items():
            np.testing.assert_allclose(outputs[key].detach(), logits, atol=1e-3)
    assert [result["text"] for result in processor.post_process(outputs, texts)] == expected
