"""Metrics for the `evaluate` library: `evaluate.load(warraq.metrics.LER)`."""

from pathlib import Path

DIACRITICS = str(Path(__file__).with_name("diacritics.py"))
LER = str(Path(__file__).with_name("ler.py"))
WORD_ERRORS = str(Path(__file__).with_name("word_errors.py"))
