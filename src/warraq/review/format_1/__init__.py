"""Migration of format-1 corrections, which hold a hash of a file's extracted text and offsets into it.

The readers in `documents` extract a different text from some files. This package reproduces the text that format 1
refers to, character for character, so its extraction rules must never change.
"""

from .migration import OffsetMigration, create_offset_migration, migrate_corrections

__all__ = ["OffsetMigration", "create_offset_migration", "migrate_corrections"]
