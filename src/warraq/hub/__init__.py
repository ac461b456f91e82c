"""Publish models and corpora on the Hugging Face Hub."""
