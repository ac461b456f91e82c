import json
import shutil

import numpy as np
import pytest
import torch
from conftest import DATA, ROOT
from test_stored_models import FORMAT_1, TASKS, read_recorded_texts
from transformers import AutoModel, AutoModelForCTC, AutoModelForTokenClassification, AutoProcessor, AutoTokenizer

from warraq.inference.runner import Runner
from warraq.modeling.modeling_gru_ctc import compute_ctc_loss
from warraq.modeling.processing_tasks import GruCtcProcessor
from warraq.modeling.text_letters import SHADDA
from warraq.pipelines import ARCHITECTURES, DataCollatorForTransliteration
from warraq.training.recipe import read_recipe


@pytest.fixture(params=["tiny_model", "tiny_paper_model", "tiny_tagger", "tiny_lstm"])
def model_directory(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def text(model_directory, letter):
    if Runner(model_directory).task == "transliteration":
        return letter
    return (DATA / "arabic.txt").read_text(encoding="utf-8")


def load_model_and_processor(directory):
    return AutoModel.from_pretrained(directory), AutoProcessor.from_pretrained(directory)


def create_from_recipe(*path_parts):
    recipe = read_recipe(ROOT.joinpath("recipes", *path_parts))
    config_class, model_class, processor_class = ARCHITECTURES[recipe.architecture]
    return model_class(config_class(**recipe.model)), processor_class.create(**recipe.processor)


def assert_batching_keeps_logits(model, processor, texts):
    expected = torch.cat([model(**processor(text)).logits for text in texts])
    torch.testing.assert_close(model(**processor(texts)).logits, expected, atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("model_directory", ["tiny_model", "tiny_paper_model", "tiny_tagger"], indirect=True)
def test_onnx_backend_computes_the_logits_of_torch(model_directory, text):
    model, processor = load_model_and_processor(model_directory)
    expected = model(**processor(text))
    outputs = Runner(model_directory).backend(dict(processor(text, return_tensors="np")))
    assert list(outputs) == list(expected)
    for name, array in outputs.items():
        # The LSTM's backend leaves negligible classes at -inf.
        expected_array = expected[name].detach().numpy()
        is_skipped = np.isneginf(array) & (expected_array < np.log(1e-3))
        np.testing.assert_allclose(array[~is_skipped], expected_array[~is_skipped], atol=1e-3)


def test_batching_does_not_change_logits(model_directory, text):
    assert_batching_keeps_logits(*load_model_and_processor(model_directory), [*text.splitlines(), text[:3]])


def test_length_buckets_do_not_change_logits():
    model, processor = load_model_and_processor(FORMAT_1 / "lstm-attention")
    processor.chunk_words = 0
    assert_batching_keeps_logits(model, processor, ["وصل كتابك يا أخي " * count for count in (9, 1, 4, 2)])


def test_auto_classes_give_the_text_of_the_runner(model_directory, text):
    model, processor = load_model_and_processor(model_directory)
    for texts in ([text, "", "Recto"], [""]):
        assert processor.post_process(model(**processor(texts)), texts) == Runner(model_directory)(texts)


@pytest.mark.parametrize(("text", "message"), [("פי", "too many rows"), ("וצל כתאבך", "too few rows")])
def test_post_process_rejects_outputs_of_another_text(text, message):
    model, processor = load_model_and_processor(FORMAT_1 / "gru-ctc")
    with pytest.raises(ValueError, match=message):
        processor.post_process(model(**processor("וצל")), text)


def test_task_specific_auto_classes_have_label_names():
    config = AutoModelForCTC.from_pretrained(FORMAT_1 / "gru-ctc").config
    assert config.label2id == AutoProcessor.from_pretrained(FORMAT_1 / "gru-ctc").target_tokenizer.get_model_vocab()
    for name in ("tagger", "lstm-attention"):
        config = AutoModelForTokenClassification.from_pretrained(FORMAT_1 / name).config
        assert (config.num_labels, config.id2label[0], config.id2label[9]) == (16, "none", "shadda+fatha")


@pytest.mark.parametrize("name", TASKS)
def test_common_arguments_and_embedding_accessors(name):
    model, processor = load_model_and_processor(FORMAT_1 / name)
    inputs = processor(read_recorded_texts(name)[0])
    outputs = model(**inputs, output_hidden_states=True, output_attentions=False)
    assert len(outputs.hidden_states) == 3
    assert outputs.hidden_states[0].shape == (*inputs["input_ids"].shape, model.config.embedding_size)
    as_tuple = model(**inputs, return_dict=False)
    assert type(as_tuple) is tuple
    assert torch.equal(as_tuple[0], outputs.logits)

    model.resize_token_embeddings(len(processor.tokenizer), mean_resizing=False)
    assert model.get_input_embeddings().num_embeddings == len(processor.tokenizer)
    assert torch.equal(model(**inputs).logits, outputs.logits)


@pytest.mark.parametrize("name", ["gru-ctc", "tagger"])
def test_tokenizer_output_alone_asks_for_the_processor(name):
    inputs = AutoTokenizer.from_pretrained(FORMAT_1 / name)(["אב اب", "א"], padding=True, return_tensors="pt")
    with pytest.raises(ValueError, match="AutoProcessor"):
        AutoModel.from_pretrained(FORMAT_1 / name)(**inputs)


def test_encoder_decoder_accepts_padded_tokenizer_output():
    model, processor = load_model_and_processor(FORMAT_1 / "lstm-attention")
    texts = [" وصل كتابك ", "", " يا x "]
    inputs = processor.tokenizer(texts, padding=True, return_tensors="pt")
    assert model(**inputs).logits.shape == (10, 16)
    assert processor.batch_decode(model.generate(**inputs), skip_special_tokens=True)[0].startswith(" وَصَلَ ")
    torch.testing.assert_close(
        model(**inputs).logits[8:], model(**processor.tokenizer(texts[2], return_tensors="pt")).logits
    )
    with pytest.raises(ValueError, match="padding_side"):
        model(**processor.tokenizer(texts, padding=True, padding_side="left", return_tensors="pt"))


def test_transliterator_of_the_paper_has_gradients():
    model, processor = create_from_recipe("terner2020", "dropout.toml")
    outputs = model(**processor("שי", text_target="شيء"))
    outputs.loss.backward()
    assert round(model.num_parameters() / 1e6) == 63
    assert outputs.logits.shape[:2] == (2, 2)
    assert model.letter_embedding.weight.grad.abs().sum() > 0


def test_encoder_decoder_of_the_paper_learns_from_one_step():
    model, processor = create_from_recipe("alnajjar2020", "lstm-5.toml")
    inputs = processor("كتب", text_target="كَتَبَ")
    initial_loss = model.eval()(**inputs).loss
    initial_loss.backward()
    torch.optim.SGD(model.parameters()).step()
    assert model(**inputs).loss < initial_loss
    assert model.decoder.input_size == 1000


def test_label_without_shadda_does_not_penalize_shadda():
    processor = GruCtcProcessor.create()
    alphabet = processor.target_alphabet
    logits = 20.0 * torch.nn.functional.one_hot(torch.from_numpy(alphabet.encode([f"أن{SHADDA}-"])), len(alphabet))
    labels = torch.from_numpy(alphabet.encode(["ان"]))[None]
    classes = torch.from_numpy(DataCollatorForTransliteration(processor).get_label_classes("letters"))[None]
    frame_counts = torch.tensor([4])
    assert compute_ctc_loss(logits, frame_counts, labels, classes) < 0.01
    assert compute_ctc_loss(logits, frame_counts, labels, None) > 10


@pytest.mark.parametrize("load", [AutoModel.from_pretrained, Runner])
def test_later_format_is_rejected(tmp_path, load):
    path = shutil.copytree(FORMAT_1 / "gru-ctc", tmp_path / "model") / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(ValueError, match="upgrade Warraq"):
        load(path.parent)


@pytest.mark.parametrize(
    ("file_name", "auto_class"), [("model.safetensors", AutoModel), ("lexicon.npz", AutoProcessor)]
)
def test_damaged_file_fails_its_checksum(tmp_path, file_name, auto_class):
    for part in load_model_and_processor(FORMAT_1 / "gru-ctc"):
        part.save_pretrained(tmp_path)
    content = (tmp_path / file_name).read_bytes()
    (tmp_path / file_name).write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    for load in (auto_class.from_pretrained, Runner):
        with pytest.raises(ValueError, match=f"{file_name} does not match its stored checksum"):
            load(tmp_path)
