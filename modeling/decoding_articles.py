"""The `join_articles` option."""

from collections.abc import Sequence

from .decoding_results import WordDecoder, WordPrediction
from .text_articles import close_article_gap, split_article
from .text_windows import Window


class ArticleJoiningDecoder:
    """A `WordDecoder` that removes the gap between a detached article and its noun.

    Args:
        decoder: The decoder that chooses the readings.
        windows: The windows that it decodes.
    """

    def __init__(self, decoder: WordDecoder, windows: Sequence[Window]) -> None:
        self.decoder = decoder
        self.words = [word for window in windows for word in window.words]

    def _close_gap(self, index: int, text: str) -> str:
        word = self.words[index]
        if word.isalpha() or text == word or len(split_article(word)) == 1:
            return text
        return close_article_gap(text)

    def get_text(self, index: int) -> str:
        """See `WordDecoder.get_text`."""
        return self._close_gap(index, self.decoder.get_text(index))

    def predict_word(self, index: int) -> WordPrediction:
        """See `WordDecoder.predict_word`."""
        prediction = self.decoder.predict_word(index)
        scores = {self._close_gap(index, text): score for text, score in prediction.scores.items()}
        return prediction._replace(scores=scores)
