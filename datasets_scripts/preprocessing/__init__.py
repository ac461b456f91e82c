"""Alignment, augmentation and overlap removal for corpus rows."""
