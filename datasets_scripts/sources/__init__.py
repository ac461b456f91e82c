"""Pinned upstream files, and readers for their formats."""
