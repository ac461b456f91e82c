"""The options of both tasks. The command, the API, the pipelines and the server derive their parameters from them."""

from dataclasses import Field, dataclass, field, fields
from typing import Any, Self

from .decoding_glossary import Glossary, load_glossary
from .text_corrections import Corrections, load_corrections
from .text_styles import STYLES, TASHKEELA
from .utils_formats import DIACRITIZATION, TRANSLITERATION

_EDITION_OPTIONS = (
    "arabic_punctuation",
    "arabic_names",
    "numerals",
    "citations",
    "expand_abbreviations",
    "join_articles",
)
_PAUSAL_HELP = "leave off the case ending before punctuation and at the end of a paragraph"


@dataclass(frozen=True, kw_only=True)
class TaskOptions:
    """The options that both tasks accept.

    A field's metadata has `help`, which describes the option (a flag when it is true), and may have `choices`.
    """

    glossary: Glossary | None = field(
        default=None, metadata={"help": "two columns of words and your readings, which override the model's"}
    )
    corrections: Corrections | None = field(
        default=None, metadata={"help": "the decisions that you exported from the editor, which override the glossary"}
    )
    return_words: bool = field(
        default=False, metadata={"help": "also return each word's offsets, score and alternatives"}
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            if isinstance(option.default, bool) and value not in (True, False):
                raise TypeError(f"{option.name} must be True or False, got {value!r}")
            choices = option.metadata.get("choices")
            if choices and value not in choices:
                raise ValueError(f"{option.name} must be one of {', '.join(choices)}, got {value!r}")

    @classmethod
    def from_keywords(cls, **keywords: Any) -> Self:
        """Validate a caller's keyword arguments.

        Args:
            **keywords: Values by field name. `glossary` may be a path, a mapping or a `Glossary`, and
                `corrections` a path or a file's parsed JSON.

        Returns:
            The options, with defaults for those not given.

        Raises:
            TypeError: A name is unknown, or a flag is not a boolean.
            ValueError: A value is not among its choices, or the glossary or the corrections are invalid.
        """
        if not keywords.keys() <= cls.__dataclass_fields__.keys():
            names = [option.name for option in fields(cls)]
            unknown = min(keywords.keys() - names)
            raise TypeError(f"unknown option {unknown!r}; the options are {', '.join(names)}")
        keywords["glossary"] = load_glossary(keywords.get("glossary"))
        keywords["corrections"] = load_corrections(keywords.get("corrections"))
        return cls(**keywords)

    @classmethod
    def get_task_fields(cls) -> list[Field[Any]]:
        """Return the fields that are particular to this task: all but those of `TaskOptions`."""
        return [option for option in fields(cls) if option.name not in TaskOptions.__dataclass_fields__]


@dataclass(frozen=True, kw_only=True)
class TransliterationOptions(TaskOptions):
    """The options of transliteration."""

    keep_hebrew: bool = field(
        default=True, metadata={"help": "leave Hebrew and Aramaic words, initials and letter numerals in Hebrew script"}
    )
    vowels: bool = field(default=False, metadata={"help": "also vocalise the Arabic, with the default diacritizer"})
    marks: bool = field(default=True, metadata={"help": "write shadda and tanwin"})
    expand_abbreviations: bool = field(default=False, metadata={"help": "write out common Arabic abbreviations"})
    join_articles: bool = field(default=False, metadata={"help": "join a detached article to its noun"})
    arabic_punctuation: bool = field(
        default=False, metadata={"help": "write commas, semicolons and question marks in their Arabic forms"}
    )
    arabic_names: bool = field(default=False, metadata={"help": "write Hebrew names in their usual Arabic forms"})
    numerals: bool = field(default=False, metadata={"help": "write letter numerals as digits"})
    citations: bool = field(default=False, metadata={"help": "add the reference after each Bible quotation"})
    translate_quotations: bool = field(
        default=False, metadata={"help": "add the reference and the Arabic verse after each Bible quotation"}
    )
    edition: bool = field(
        default=False,
        metadata={"help": "use Arabic punctuation and names, digits, citations, full words and joined articles"},
    )
    pausal: bool = field(default=False, metadata={"help": _PAUSAL_HELP})

    def __post_init__(self) -> None:
        super().__post_init__()
        implied_names = _EDITION_OPTIONS if self.edition else ("citations",) if self.translate_quotations else ()
        for name in implied_names:
            # The class is frozen for its callers.
            object.__setattr__(self, name, True)

    @property
    def edits_text(self) -> bool:
        """Whether any option needs `EditionDecoder`."""
        flags = (self.arabic_punctuation, self.arabic_names, self.numerals, self.citations, self.pausal)
        return any(flags) or not self.keep_hebrew


@dataclass(frozen=True, kw_only=True)
class DiacritizationOptions(TaskOptions):
    """The options of diacritization."""

    case_endings: bool = field(default=True, metadata={"help": "write the vowel or tanwin that ends each word"})
    pausal: bool = field(default=False, metadata={"help": _PAUSAL_HELP})
    style: str = field(default=TASHKEELA, metadata={"help": "the vocalisation convention", "choices": STYLES})


OPTIONS_CLASSES: dict[str, type[TaskOptions]] = {
    TRANSLITERATION: TransliterationOptions,
    DIACRITIZATION: DiacritizationOptions,
}
