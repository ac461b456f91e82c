"""Fine-tune the transliterator with a plain `Trainer`: python examples/train_with_trainer.py OUTPUT_DIRECTORY"""

import sys
from pathlib import Path

import evaluate
from datasets import Dataset
from transformers import AutoModelForCTC, AutoProcessor, Trainer, TrainingArguments, pipeline

import warraq.metrics
from warraq.pipelines import DataCollatorForTransliteration

output_directory = sys.argv[1]
sources = Path(__file__).with_name("manuscript.txt").read_text(encoding="utf-8").splitlines()
targets = Path(__file__).with_name("edition.txt").read_text(encoding="utf-8").splitlines()
dataset = Dataset.from_dict({"source": sources, "target": targets}).train_test_split(test_size=4, seed=0)

processor = AutoProcessor.from_pretrained(warraq.checkpoint_path("transliterator"))
processor.confidence_model = None  # it calibrates the scores of the starting weights only
model = AutoModelForCTC.from_pretrained(warraq.checkpoint_path("transliterator"))
encoded = dataset.map(lambda row: processor(row["source"], text_target=row["target"], form="unmarked"))

trainer = Trainer(
    model=model,
    args=TrainingArguments(output_directory, num_train_epochs=3, learning_rate=5e-4, save_strategy="no"),
    train_dataset=encoded["train"],
    eval_dataset=encoded["test"],
    data_collator=DataCollatorForTransliteration(processor),
    processing_class=processor,
)
trainer.train()
trainer.save_model()

metric = evaluate.load(warraq.metrics.LER)
scores = {}
for name, directory in {"before": warraq.checkpoint_path("transliterator"), "after": output_directory}.items():
    results = pipeline("transliteration", model=directory)(dataset["test"]["source"], marks=False)
    scores[name] = metric.compute(predictions=[row["text"] for row in results], references=dataset["test"]["target"])
print(scores)
