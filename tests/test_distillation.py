from dataclasses import replace

import pytest
from conftest import read_lines, write_json_lines
from transformers import AutoProcessor

import warraq
from warraq.evaluation import BENCHMARKS, score_rows
from warraq.inference.runner import Runner
from warraq.modeling.processing_tasks import DiacritizationProcessor
from warraq.modeling.text_letters import strip_marks
from warraq.training.batches_diacritization import ChunkBatches
from warraq.training.recipe import Source
from warraq.training.run import train


def replace_stage(recipe, **settings):
    return replace(recipe, stages=[replace(recipe.stages[0], **settings)])


def test_student_learns_marks_from_unvocalised_text(tiny_tagger_recipe, tiny_tagger, tmp_path):
    lines = read_lines("vocalised.txt")
    bare_rows = [{"work": "own", "text": strip_marks(line), "style": "full"} for line in lines for _ in range(4)]
    sources = [Source(str(write_json_lines(tmp_path / "bare.jsonl", bare_rows)))]
    recipe = replace_stage(tiny_tagger_recipe, sources=sources, teacher=str(tiny_tagger))
    student = Runner(train(recipe, tmp_path / "run"))
    assert score_rows(student, [{"text": line} for line in lines], BENCHMARKS["books-full"])["wer"].value < 10


@pytest.mark.parametrize(
    ("teacher", "message"), [("diacritizer", "has another word vocabulary"), ("lstm-attention", "must be a tagger")]
)
def test_incompatible_teacher_is_rejected(tiny_tagger_recipe, tmp_path, teacher, message):
    with pytest.raises(ValueError, match=f"teacher='{teacher}' {message}"):
        train(replace_stage(tiny_tagger_recipe, teacher=teacher), tmp_path)


def test_encoder_decoder_rejects_teacher_that_is_not_a_tagger(tiny_lstm_recipe, tmp_path):
    with pytest.raises(ValueError, match="teacher='lstm-attention' must be a tagger"):
        train(replace_stage(tiny_lstm_recipe, teacher="lstm-attention"), tmp_path)


@pytest.mark.parametrize("style", ["full", "qamus"])
def test_encoder_decoder_targets_are_in_qamus_style(tiny_lstm_recipe, tmp_path, style):
    text = "وَصَلَ الْكِتَابُ"
    rows_file = write_json_lines(tmp_path / "rows.jsonl", [{"work": "own", "text": text, "style": style}] * 4)
    [stage] = replace_stage(tiny_lstm_recipe, sources=[Source(str(rows_file))], teacher="diacritizer").stages
    processor = DiacritizationProcessor.create()
    batch = ChunkBatches(stage, processor, [], seed=0, batch_count=1)[0]

    teacher_text = warraq.diacritize(strip_marks(text), style="qamus")
    assert teacher_text != text
    expected = text if style == "qamus" else teacher_text
    assert processor.tokenizer.decode(batch["labels"][0], skip_special_tokens=True).strip() == expected


def test_model_has_processor_of_last_stage(tiny_lstm_recipe, tmp_path):
    first_stage = replace(tiny_lstm_recipe.stages[0], steps=1)
    last_stage = replace(first_stage, name="longer", processor={"chunk_words": 9})
    model_directory = train(replace(tiny_lstm_recipe, stages=[first_stage, last_stage]), tmp_path)
    assert AutoProcessor.from_pretrained(tmp_path / first_stage.name / "finished").chunk_words == 5
    assert AutoProcessor.from_pretrained(model_directory).chunk_words == 9
