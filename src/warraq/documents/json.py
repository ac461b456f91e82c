"""JSON and JSON Lines. Strings are replaced in the source, so layout, numbers and the order of keys stay."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from .embedded_html import parse_string
from .fields import DEFAULT_FIELD, FILE_NAMES, format_names, is_file_name
from .spans import MAX_DEPTH, Document, Selection, apply_replacements, combine_documents, create_depth_error
from .text_files import BYTE_ORDER_MARK

# How much of a JSON Lines stream is searched for the default field before all fields are selected instead.
MAX_LOOKAHEAD_CHARACTERS = 4_000_000

_STRING_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"')
# The escape of a Hebrew or Arabic character. A string that has one is written with escapes again.
_SCRIPT_ESCAPE = re.compile(r"\\u0[56]")
# Objects become tuples of pairs, which keeps duplicate keys. Integers are not converted, so any length is valid.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_int=len)


class _JsonString(NamedTuple):
    value: str
    parent_keys: tuple[str, ...] | None  # None if the string is itself a key.


def _collect_strings(value: object, parent_keys: tuple[str, ...], depth: int, strings: list[_JsonString]) -> None:
    if depth > MAX_DEPTH:
        raise create_depth_error()
    if isinstance(value, str):
        strings.append(_JsonString(value, parent_keys))
    elif isinstance(value, list):
        for item in value:
            _collect_strings(item, parent_keys, depth + 1, strings)
    elif isinstance(value, tuple):
        for key, item in value:
            strings.append(_JsonString(key, None))
            _collect_strings(item, (*parent_keys, key), depth + 1, strings)


def _parse_strings(source: str, line_number: int | None = None) -> list[_JsonString]:
    """Return every string of a JSON value in source order. With `line_number`, `source` is a line of JSON Lines."""
    source = source.removeprefix(BYTE_ORDER_MARK)
    strings: list[_JsonString] = []
    if line_number and not source.strip():
        return strings
    try:
        _collect_strings(_DECODER.decode(source), (), 0, strings)
    except RecursionError as error:
        raise create_depth_error() from error
    except json.JSONDecodeError as error:
        if line_number:
            raise ValueError(f"line {line_number} is not valid JSON: {error.msg} at column {error.colno}") from error
        advice = "; if each line is a record, pass --format jsonl" if error.msg == "Extra data" else ""
        raise ValueError(f"is not valid JSON: {error}{advice}") from error
    return strings


def _get_keys(strings: Iterable[_JsonString]) -> dict[str, None]:
    """Return the keys at any depth, as an ordered set."""
    return dict.fromkeys(string.value for string in strings if string.parent_keys is None)


def _check_fields(fields: Sequence[str], keys: Collection[str]) -> None:
    for field in fields:
        if field not in keys:
            raise ValueError(f"has no field {field!r}; its fields include {format_names(keys) or 'none'}")


def _get_skip_reason(string: _JsonString, fields: Sequence[str]) -> str | None:
    if string.parent_keys is None:
        return "keys"
    if not fields:
        return FILE_NAMES if is_file_name(string.value) else None
    return None if any(field in string.parent_keys for field in fields) else "fields that are not selected"


def _create_document(source: str, strings: list[_JsonString], fields: Sequence[str], keep_hebrew: bool) -> Document:
    """Return the document of the strings under `fields`, or of all strings if `fields` is empty."""
    selected = []
    skipped = []
    for token, string in zip(_STRING_TOKEN.finditer(source), strings, strict=True):
        if reason := _get_skip_reason(string, fields):
            skipped.append((reason, string.value))
        else:
            selected.append((token, string.value))

    def rebuild_source(results: list[str]) -> str:
        replacements = []
        for (token, value), result in zip(selected, results, strict=True):
            if result != value:
                has_escapes = bool(_SCRIPT_ESCAPE.search(token.group()))
                replacements.append((token.start(), token.end(), json.dumps(result, ensure_ascii=has_escapes)))
        return apply_replacements(source, replacements)

    parts = [parse_string(value, keep_hebrew) for _, value in selected]
    skipped_part = Document([], str, skipped)
    return combine_documents([*parts, skipped_part], lambda contents: rebuild_source(contents[:-1]))


def read_json(chunks: Iterator[str], selection: Selection) -> Iterator[Document]:
    """Read one JSON value.

    Args:
        chunks: The decoded file.
        selection: The keys to convert, at any depth. Without any, the default field, or else every string.

    Yields:
        One document.
    """
    source = "".join(chunks)
    strings = _parse_strings(source)
    keys = _get_keys(strings)
    _check_fields(selection.fields, keys)
    default_fields = [DEFAULT_FIELD] if DEFAULT_FIELD in keys else []
    yield _create_document(source, strings, selection.fields or default_fields, selection.keep_hebrew)


def _split_lines(chunks: Iterator[str]) -> Iterator[str]:
    pending: list[str] = []
    for chunk in chunks:
        *complete_lines, remainder = chunk.split("\n")
        for line in complete_lines:
            yield "".join([*pending, line, "\n"])
            pending = []
        pending.append(remainder)
    yield "".join(pending)


def _find_default_fields(lines: Iterator[str]) -> tuple[list[str], list[str]]:
    """Read ahead to the first record that has the default field. Return the fields to select and the lines read."""
    lines_read = []
    character_count = 0
    for line_number, line in enumerate(lines, start=1):
        lines_read.append(line)
        if DEFAULT_FIELD in _get_keys(_parse_strings(line, line_number)):
            return [DEFAULT_FIELD], lines_read
        character_count += len(line)
        if character_count > MAX_LOOKAHEAD_CHARACTERS:
            break
    return [], lines_read


def read_jsonl(chunks: Iterator[str], selection: Selection) -> Iterator[Document]:
    """Read JSON Lines as a stream.

    Args:
        chunks: The decoded file.
        selection: The keys to convert, at any depth. Without any, the default field if a record has it, or else every
            string.

    Yields:
        A document for each line.
    """
    lines = _split_lines(chunks)
    fields, lines_read = (selection.fields, []) if selection.fields else _find_default_fields(lines)
    # The keys of the first record, for an error message, and the selected keys of the others.
    seen_keys: dict[str, None] = {}
    has_strings = False
    for line_number, line in enumerate(chain(lines_read, lines), start=1):
        strings = _parse_strings(line, line_number)
        has_strings |= bool(strings)
        keys = _get_keys(strings)
        if not fields and DEFAULT_FIELD in keys:
            raise ValueError(
                f"line {line_number} is the first with the field {DEFAULT_FIELD!r}, too late to select it by default; "
                "name the fields to convert with --field"
            )
        seen_keys |= {field: None for field in fields if field in keys} if seen_keys else keys
        yield _create_document(line, strings, fields, selection.keep_hebrew)
    if has_strings:
        _check_fields(selection.fields, seen_keys)
