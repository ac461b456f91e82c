"""The ONNX Runtime backends: int8, caches and damaged checkpoints."""

import json
import os
import shutil
import subprocess
import sys
from random import Random

import numpy as np
import pytest
import torch
from conftest import DATA, read_lines
from transformers import AutoProcessor, pipeline

from warraq.inference.backends import create_onnx_backend
from warraq.inference.runner import Runner
from warraq.inference.spelling_cache import SpellingCache
from warraq.modeling.configuration_diacritizers import LstmAttentionConfig
from warraq.modeling.modeling_lstm_attention import LstmAttentionForDiacritization
from warraq.modeling.processing_base import convert_to_numpy
from warraq.modeling.utils_caches import RecordCache

FORMAT_1 = DATA / "format_1"
TASKS = {"gru-ctc": "transliteration", "tagger": "diacritization", "lstm-attention": "diacritization"}


def copy_model(name, directory, **config_changes):
    shutil.copytree(FORMAT_1 / name, directory, dirs_exist_ok=True)
    config = json.loads((directory / "config.json").read_bytes())
    (directory / "config.json").write_text(json.dumps(config | config_changes))
    return directory


def create_texts(name, letter):
    """Return a text of several windows, and short ones."""
    lines = letter.splitlines() if TASKS[name] == "transliteration" else read_lines("arabic.txt")
    words = " ".join(lines).split()
    return [" ".join(Random(0).choices(words, k=500)), *lines, words[0]]


def compute_probabilities(runner, texts):
    windows = [window for text in texts for window in runner.processor.split_windows([text])]
    logits = runner.backend(runner.processor.encode(windows, runner.processor.create_options()))["logits"]
    return torch.from_numpy(logits).softmax(dim=-1).numpy()


@pytest.mark.parametrize("name", TASKS)
def test_int8_approximates_float32(name, letter, tmp_path):
    texts = create_texts(name, letter)
    expected = compute_probabilities(Runner(FORMAT_1 / name), texts)
    probabilities = compute_probabilities(Runner(copy_model(name, tmp_path, cpu_quantization="int8")), texts)
    assert np.abs(probabilities - expected).max() > 1e-4
    assert (probabilities.argmax(axis=-1) == expected.argmax(axis=-1)).mean() > 0.9


@pytest.mark.parametrize("name", TASKS)
def test_int8_does_not_depend_on_the_batch_or_the_cache(name, letter, tmp_path):
    directory = copy_model(name, tmp_path, cpu_quantization="int8")
    texts = create_texts(name, letter)
    runner = Runner(directory)
    separate = np.concatenate([compute_probabilities(runner, [text]) for text in texts])
    np.testing.assert_allclose(compute_probabilities(Runner(directory), texts), separate, atol=1e-5)
    assert pipeline(TASKS[name], model=directory)(texts, batch_size=2) == runner(texts)


def test_unknown_quantization_is_rejected(tmp_path):
    with pytest.raises(ValueError, match=r"cpu_quantization .*'int4'"):
        Runner(copy_model("tagger", tmp_path, cpu_quantization="int4"))


def test_lstm_backend_matches_torch_with_input_feeding():
    torch.manual_seed(0)
    model = LstmAttentionForDiacritization(LstmAttentionConfig(hidden_size=16, input_feeding=True)).eval()
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    inputs = AutoProcessor.from_pretrained(FORMAT_1 / "lstm-attention")(read_lines("arabic.txt")[:2])
    backend = create_onnx_backend(model.config.to_dict(), convert_to_numpy(dict(model.named_parameters())))
    logits = backend({name: tensor.numpy() for name, tensor in inputs.items()})["logits"]
    np.testing.assert_allclose(np.exp(logits), model(**inputs).logits.detach().exp(), atol=1e-4)


def test_spelling_cache_computes_missing_keys_and_stays_bounded():
    cache = SpellingCache(row_size=1, max_bytes=4 * 6)
    computed_keys = []

    def look_up(*keys):
        def compute(indices, rows, offsets):
            for index, offset in zip(indices, offsets, strict=True):
                computed_keys.append(keys[index])
                rows[offset : offset + 2] = keys[index]

        rows, offsets = cache.get_or_compute(keys, np.full(len(keys), 2), compute)
        assert rows[offsets + 1, 0].tolist() == list(keys)
        return len(rows)

    assert [look_up(1, 2), look_up(2, 3), look_up(3, 1), look_up(1, 4), look_up(5, 6, 7, 8)] == [6, 6, 6, 6, 8]
    assert computed_keys == [1, 2, 3, 1, 4, 5, 6, 7, 8]


def test_record_cache_computes_missing_keys_and_is_emptied_when_full():
    calls = []

    def compute(keys):
        calls.append(keys)
        return [np.array(keys, np.uint8), np.outer(keys, [0.5, 0])]

    cache = RecordCache(compute, max_records=2)
    cache([1, 2])
    numbers, halves = cache([3, 2])
    cache([1])
    assert (numbers.tolist(), halves.tolist()) == ([3, 2], [[1.5, 0], [1, 0]])
    assert calls == [[1, 2], [3], [1]]


def test_corrupt_lexicon_gives_a_value_error(tmp_path):
    path = copy_model("gru-ctc", tmp_path) / "lexicon.npz"
    content = path.read_bytes()
    random = Random(0)
    damaged_contents = [b"", b"text", content[: len(content) // 2]]
    for offset in random.sample(range(len(content) - 200), 100):
        damaged_contents.append(content[:offset] + random.randbytes(200) + content[offset + 200 :])
    for damaged_content in damaged_contents:
        path.write_bytes(damaged_content)
        with pytest.raises(ValueError, match=r"cannot load the model .*lexicon\.npz is damaged"):
            Runner(tmp_path)


def test_onnx_runtime_telemetry_is_disabled(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    code = "import os, warraq; warraq.transliterate('שי'); print(os.environ['ORT_DISABLE_TELEMETRY'])"
    output = subprocess.check_output([sys.executable, "-c", code], env=environment | {"HOME": str(tmp_path)})
    assert (output.strip(), list(tmp_path.iterdir())) == (b"1", [])
