"""The request and response schemas. The options are derived from `task_options`."""

from dataclasses import Field as DataclassField
from dataclasses import fields
from typing import Any, Literal

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field, JsonValue, create_model

from ..documents import FORMATS
from ..modeling.task_options import OPTIONS_CLASSES
from ..modeling.utils_formats import DIACRITIZATION, TRANSLITERATION
from ..romanization import DEFAULT_SCHEME, SCHEMES

# In the API these options also take a path. A request must hold the content itself.
_INLINE_TYPES = {"glossary": dict[str, str] | None, "corrections": dict[str, JsonValue] | None}
_INLINE_DESCRIPTIONS = {
    "glossary": "words or phrases, and the readings that they always get",
    "corrections": "the content of a corrections file",
}


class StrictModel(BaseModel):
    """Rejects unknown fields, and values that would need a conversion."""

    model_config = ConfigDict(extra="forbid", strict=True)


class TextRequest(StrictModel):
    """The base of the JSON requests."""

    text: str | list[str] = Field(description="one text, or a list of independent texts")


def _define_field(option: DataclassField[Any]) -> Any:
    choices = option.metadata.get("choices")
    annotation = _INLINE_TYPES.get(option.name) or (Literal[tuple(choices)] if choices else type(option.default))
    return annotation, Field(option.default, description=_INLINE_DESCRIPTIONS.get(option.name, option.metadata["help"]))


def _create_request_schema(name: str, task: str) -> type[TextRequest]:
    definitions = {option.name: _define_field(option) for option in fields(OPTIONS_CLASSES[task])}
    return create_model(name, __base__=TextRequest, **definitions)


def _create_options_schema(*tasks: str) -> type[StrictModel]:
    options = [option for task in tasks for option in OPTIONS_CLASSES[task].get_task_fields()]
    return create_model("Options", __base__=StrictModel, **{option.name: _define_field(option) for option in options})


TransliterateRequest = _create_request_schema("TransliterateRequest", TRANSLITERATION)
DiacritizeRequest = _create_request_schema("DiacritizeRequest", DIACRITIZATION)
# The schema of a file's `options`, by task. While the task is still to be detected, both tasks' options are valid.
FILE_OPTIONS_SCHEMAS = {
    TRANSLITERATION: _create_options_schema(TRANSLITERATION),
    DIACRITIZATION: _create_options_schema(DIACRITIZATION),
    None: _create_options_schema(TRANSLITERATION, DIACRITIZATION),
}

Scheme: Any = Literal[tuple(SCHEMES)]
TaskName: Any = Literal[tuple(OPTIONS_CLASSES)]
FormatName: Any = Literal[tuple(FORMATS)]


class RomanizeRequest(TextRequest):
    """Text in either script, and the options of `warraq.romanize`."""

    scheme: Scheme = DEFAULT_SCHEME
    case_endings: bool = Field(False, description="write the case endings of nouns and adjectives")
    glossary: dict[str, str] | None = Field(None, description=_INLINE_DESCRIPTIONS["glossary"])


class FileRequest(BaseModel):
    """A multipart form with a document and its settings."""

    model_config = ConfigDict(extra="forbid")

    file: UploadFile = Field(description="the document, whose name's extension tells its format")
    task: TaskName | None = Field(None, description="by default, the task for the script of most of the text")
    options: str = Field("{}", description="a JSON object with the task's options")
    romanization: Scheme | None = Field(None, description="a scheme in which to romanize the result")
    glossary: UploadFile | None = Field(None, description="a glossary file")
    corrections: UploadFile | None = Field(None, description="a corrections file")
    format: FormatName | None = Field(None, description="overrides the extension")
    encoding: str | None = Field(None, description="the encoding of a text file that does not declare one")
    field: list[str] = Field([], description="a JSON key or a table column to convert; may be repeated")
    sheet: list[str] = Field([], description="a sheet of a workbook to convert; may be repeated")
    header: bool | None = Field(None, description="whether a table's first row is a header; by default inferred")
    add_column: str | None = Field(None, description="the name of a new table column for the result")


class Alternative(BaseModel):
    """Another text for a word, and its probability."""

    text: str
    score: float


class Word(Alternative):
    """A word of the input. `start` and `end` are its offsets there, in code points."""

    source: str
    start: int
    end: int
    language: str
    kind: str
    alternatives: list[Alternative]


class TextResult(BaseModel):
    """The result for one text."""

    text: str
    words: list[Word] = Field([], description="present if `return_words` is true")
