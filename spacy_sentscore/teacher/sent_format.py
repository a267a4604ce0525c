"""The SenT′ format: a sentinel before each word or tag, and one more after the last."""

from collections.abc import Sequence

from transformers import PreTrainedTokenizerBase

from ..errors import SentScoreError
from ..tagging.sbio import MISSING, OUTSIDE, Ints
from .label_words import WORD_START, TagPieces

MAX_WORDS = 99
# Attention is quadratic in pieces, so a freak word is shown by its two ends alone.
MAX_WORD_PIECES = 16


class SentFormat:
    def __init__(self, tokenizer: PreTrainedTokenizerBase, tag_pieces: TagPieces) -> None:
        self.tokenizer = tokenizer
        self.tag_pieces = tag_pieces
        vocab = tokenizer.get_vocab()
        # mT5 was pretrained with sentinels that are ordinary, word-initial pieces.
        start = WORD_START if f"{WORD_START}<extra_id_0>" in vocab else ""
        try:
            self.sentinels = [vocab[f"{start}<extra_id_{i}>"] for i in range(MAX_WORDS + 1)]
        except KeyError as error:
            raise SentScoreError(
                f"The teacher's vocabulary lacks the sentinel {error}. Use a T5 or Flan-T5 model."
            ) from None
        self._control = {*tokenizer.all_special_ids, *self.sentinels}
        self._unknown = vocab[str(tokenizer.unk_token)]
        self._end = vocab[str(tokenizer.eos_token)]

    def encode_inputs(self, sentences: Sequence[Sequence[str]]) -> list[list[int]]:
        pieces = self._spell(list({word for words in sentences for word in words}))
        return [
            [*self._interleave([pieces[word] for word in words]), self._end] for words in sentences
        ]

    def encode_target(self, tags: Ints) -> tuple[list[int], list[bool]]:
        """The target's pieces, and whether each is graded. A missing tag is an ungraded `O`."""
        spelled = [self.tag_pieces[OUTSIDE if tag == MISSING else tag] for tag in tags]
        graded = [True]
        for tag, pieces in zip(tags.tolist(), spelled, strict=True):
            graded += [tag != MISSING] * len(pieces) + [True]
        return self._interleave(spelled), graded

    def unspelled_share(self, words: Sequence[str]) -> float:
        """The share of `words` that hold a character which the vocabulary lacks."""
        pieces = self._spell(list(set(words)))
        return sum(self._unknown in pieces[word] for word in words) / max(len(words), 1)

    def _interleave(self, items: Sequence[Sequence[int]]) -> list[int]:
        ids = [self.sentinels[0]]
        for i, pieces in enumerate(items, start=1):
            ids += [*pieces, self.sentinels[i]]
        return ids

    def _spell(self, words: list[str]) -> dict[str, list[int]]:
        spelled = {}
        encoded = self.tokenizer(words, add_special_tokens=False, verbose=False) if words else {}
        for word, ids in zip(words, encoded.get("input_ids", []), strict=True):
            if len(ids) > MAX_WORD_PIECES:
                ids = ids[: MAX_WORD_PIECES // 2] + ids[-MAX_WORD_PIECES // 2 :]
            # The tokenizer turns a typed "</s>" or sentinel into the real one.
            ids = [self._unknown if id_ in self._control else id_ for id_ in ids]
            spelled[word] = ids or [self._unknown]
        return spelled
