"""Character tokenizers, which normalize text with the functions that the processors use."""

import re
from functools import cached_property
from typing import Any, ClassVar

from tokenizers import AddedToken, Tokenizer, decoders, models
from transformers import BatchEncoding, TokenizersBackend

from .features_arabic import BOUNDARY, CHUNK_PUNCTUATION
from .features_hebrew import PUNCTUATION
from .text_arabic import ARABIC_WORD, MARK_CLASSES, SHADDA_BIT, normalize_arabic_word, render_spelling
from .text_chunks import MASK
from .text_hebrew import HEBREW_WORD, normalize_hebrew_word
from .text_letters import (
    ARABIC_LETTERS,
    DOT,
    FINAL_FORMS,
    GERSHAYIM,
    PLAIN_LETTERS,
    SHADDA,
    TANWIN,
    normalize_to_paper_form,
)
from .text_windows import BRACKETS, INVISIBLE

BLANK = "<blank>"
UNKNOWN = "<unk>"
SOURCE_CHARACTERS = "".join([*PLAIN_LETTERS, DOT, GERSHAYIM, " ", *PUNCTUATION.values(), MASK])
TARGET_CHARACTERS = ARABIC_LETTERS + SHADDA + TANWIN
# Marks come first, so that a mark's id is its class.
VOCALISED_CHARACTERS = "".join([*MARK_CLASSES[: SHADDA_BIT + 1], BOUNDARY, CHUNK_PUNCTUATION, ARABIC_LETTERS])
FIRST_ARABIC_LETTER_ID = 1 + VOCALISED_CHARACTERS.index(ARABIC_LETTERS)

_LAYOUT = re.compile(f"[{BRACKETS}{INVISIBLE}]")
_WHITESPACE = re.compile(r"\s+")
_HEBREW_LETTER = f"[{''.join(PLAIN_LETTERS)}]"
_WORD_FINAL_LETTER = re.compile(f"[{''.join(FINAL_FORMS)}](?![{DOT}{GERSHAYIM}]?{_HEBREW_LETTER})")


def _normalize_layout(text: str, space: str = " ") -> str:
    return _WHITESPACE.sub(space, _LAYOUT.sub("", text))


class CharacterTokenizer(TokenizersBackend):
    """A tokenizer with one token for each character.

    Id 0 is the CTC blank, which also pads. The unknown token follows the model's own vocabulary. A stored
    `tokenizer.json` supplies only the vocabulary, so the files of every release behave alike.

    Args:
        tokenizer_file: A stored `tokenizer.json`. The default is the vocabulary of a new model.
        **kwargs: The arguments of `TokenizersBackend`.
    """

    characters: ClassVar[str]
    # Whether a space needs a token outside the model's vocabulary, so that a text of several words decodes.
    has_added_space: ClassVar[bool] = False

    def __init__(self, tokenizer_file: str | None = None, **kwargs: Any) -> None:
        if tokenizer_file:
            vocabulary = Tokenizer.from_file(tokenizer_file).get_vocab(with_added_tokens=False)
        else:
            vocabulary = {token: token_id for token_id, token in enumerate([BLANK, *self.characters])}
        vocabulary.setdefault(UNKNOWN, len(vocabulary))
        backend = Tokenizer(models.BPE(vocabulary, merges=[], unk_token=UNKNOWN))
        backend.decoder = decoders.Fuse()
        kwargs.update(tokenizer_object=backend, pad_token=BLANK, unk_token=UNKNOWN, split_special_tokens=True)
        super().__init__(**kwargs)
        if self.has_added_space:
            self.add_tokens(AddedToken(" ", normalized=False))

    def get_model_vocab(self) -> dict[str, int]:
        """Return the ids of the tokens that the model has: the blank and the characters."""
        vocabulary = self.backend_tokenizer.get_vocab(with_added_tokens=False)
        return {token: token_id for token, token_id in vocabulary.items() if token != UNKNOWN}

    def normalize_text(self, text: str) -> str:
        """Return `text` in the characters that the model reads.

        Args:
            text: Text as typed.

        Returns:
            The normalized text.
        """
        raise NotImplementedError

    def _normalize_nested(self, texts: Any) -> Any:
        if isinstance(texts, list | tuple):
            return type(texts)(map(self._normalize_nested, texts))
        return self.normalize_text(texts) if isinstance(texts, str) else texts

    def _encode_plus(self, text: Any, text_pair: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        if kwargs.get("return_offsets_mapping"):
            raise ValueError(
                "return_offsets_mapping=True is not supported, because normalization changes lengths; "
                "the pipeline and processor.post_process give each word's offsets with return_words=True"
            )
        return super()._encode_plus(self._normalize_nested(text), self._normalize_nested(text_pair), *args, **kwargs)


class ArabicReadingTokenizer(CharacterTokenizer):
    """The transliterator's output: Arabic letters, shadda and tanwin. Short vowels are dropped."""

    characters = TARGET_CHARACTERS
    has_added_space = True

    def normalize_text(self, text: str) -> str:
        """See `CharacterTokenizer.normalize_text`."""
        return _normalize_layout(normalize_to_paper_form(text))


class JudeoArabicTokenizer(CharacterTokenizer):
    """The transliterator's input: no final forms, points or brackets, and one sign for every kind of dot.

    `text_target` is encoded with the Arabic vocabulary, and `decode(ids, use_target_tokenizer=True)` reverses that.
    """

    _auto_class = "AutoTokenizer"
    characters = SOURCE_CHARACTERS

    @cached_property
    def target_tokenizer(self) -> ArabicReadingTokenizer:
        """The tokenizer of `text_target`. A processor replaces it with the model's stored one."""
        return ArabicReadingTokenizer()

    def normalize_text(self, text: str) -> str:
        """See `CharacterTokenizer.normalize_text`."""
        return _normalize_layout(HEBREW_WORD.sub(lambda match: normalize_hebrew_word(match.group()), text))

    def __call__(
        self, text: Any = None, text_pair: Any = None, text_target: Any = None, *args: Any, **kwargs: Any
    ) -> BatchEncoding:
        """Tokenize as `PreTrainedTokenizerBase.__call__` does, with `target_tokenizer` for `text_target`."""
        if text_target is None:
            return super().__call__(text, text_pair, None, *args, **kwargs)
        targets = self.target_tokenizer(None, None, text_target, *args, **kwargs)
        if text is None:
            return targets
        encoding = super().__call__(text, text_pair, None, *args, **kwargs)
        encoding["labels"] = targets["input_ids"]
        return encoding

    def _decode(self, token_ids: Any, *args: Any, use_target_tokenizer: bool = False, **kwargs: Any) -> str:
        if use_target_tokenizer:
            return self.target_tokenizer._decode(token_ids, *args, **kwargs)
        text = super()._decode(token_ids, *args, **kwargs)
        return _WORD_FINAL_LETTER.sub(lambda match: FINAL_FORMS[match.group()], text)


class VocalisedArabicTokenizer(CharacterTokenizer):
    """The diacritizers' text: plain letters, each followed by its shadda and vowel. A space is the boundary token."""

    _auto_class = "AutoTokenizer"
    characters = VOCALISED_CHARACTERS

    def normalize_text(self, text: str) -> str:
        """See `CharacterTokenizer.normalize_text`."""
        text = ARABIC_WORD.sub(lambda match: render_spelling(normalize_arabic_word(match.group())), text)
        return _normalize_layout(text, BOUNDARY)

    def _decode(self, token_ids: Any, *args: Any, **kwargs: Any) -> str:
        return super()._decode(token_ids, *args, **kwargs).replace(BOUNDARY, " ")
