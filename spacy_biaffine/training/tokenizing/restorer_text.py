"""The restorer's training text as arrays: drawing from it, and spoiling it as people type."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ...text.spelling.chat import SPELLINGS, TYPED_FORMS
from ...text.spelling.network import LOWER, TITLE, UPPER, case_of, kind_of
from ...text.spelling.spoiling import CHAT_SHARE

# Of the sentences: without any diacritics, without some, and with chat spellings.
IN_PROSE, IN_CHAT = (0.72, 0.14, 0.12), (0.35, 0.08, 0.7)
# Of the syllables of a comment, at least so many have diacritics if its writer types them.
_ACCENTED = 0.55
# The share of the general text that an epoch reads, and how much it prefers like sentences.
_DRAWN, _PREFERENCE = 0.3, 1.5


@dataclass
class Text:
    """Sentences that lie end to end. Each ends with an edge, which is form 0."""

    forms: np.ndarray
    cases: np.ndarray

    def __add__(self, other: "Text") -> "Text":
        return Text(np.append(self.forms, other.forms), np.append(self.cases, other.cases))

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(np.flatnonzero(self.forms == 0), prepend=-1)

    def sums(self, by_form: np.ndarray) -> np.ndarray:
        """[sentence]"""
        return np.add.reduceat(by_form[self.forms], self.lengths.cumsum() - self.lengths)

    def is_foreign(self, bare: np.ndarray) -> np.ndarray:
        """[sentence]: whether it has no diacritics."""
        return self.sums((bare != np.arange(len(bare))).astype(np.int32)) == 0

    def accented(self, bare: np.ndarray) -> "Text":
        """The sentences whose writers type diacritics."""
        accents = self.sums((bare != np.arange(len(bare))).astype(np.int32))
        return self.select(np.flatnonzero(accents >= _ACCENTED * (self.lengths - 1)))

    def select(self, sentences: np.ndarray) -> "Text":
        lengths, ends = self.lengths[sentences], self.lengths.cumsum()[sentences]
        rows = np.arange(lengths.sum()) + (ends - lengths.cumsum()).repeat(lengths)
        return Text(self.forms[rows], self.cases[rows])

    def shuffled(self, generator: np.random.Generator) -> "Text":
        return self.select(generator.permutation(len(self.lengths)))


def encode(sentences: Sequence[list[str]], numbers: dict[str, int]) -> Text:
    def code(syllable: str) -> int:
        return 4 * (numbers.get(syllable.lower()) or numbers[kind_of(syllable)]) + case_of(syllable)

    codes = {word: list(map(code, word.split())) for word in set(chain.from_iterable(sentences))}
    codes[""] = [0]
    words = chain.from_iterable((*words, "") for words in sentences)
    text = np.fromiter(chain.from_iterable(map(codes.__getitem__, words)), np.int32)
    return Text(text // 4, (text % 4).astype(np.int8))


def spoil(
    text: Text,
    numbers: dict[str, int],
    bare: np.ndarray,
    generator: np.random.Generator,
    shares: tuple[float, float, float] = IN_PROSE,
) -> tuple[Text, np.ndarray]:
    """The text as typed, and the forms that are meant.

    The habits of `text/spelling/spoiling.py`, over arrays: an epoch has millions of words.
    """
    meant, typed, size = text.forms.copy(), text.forms.copy(), len(text.forms)
    is_edge, (bare_share, mixed_share, chat_share) = meant == 0, shares
    if shares == IN_CHAT:
        # Nobody has said what the writer's own chat spellings stand for.
        meant[np.isin(meant, [numbers[spelling] for spelling, _ in SPELLINGS])] = -1
    sentence = is_edge.cumsum(dtype=np.int32) - is_edge

    def draw(count: int = size) -> np.ndarray:
        return generator.random(count, np.float32)

    def by_sentence() -> np.ndarray:
        return draw(sentence[-1] + 1)[sentence]

    # Sentences run on, and lose their last mark.
    kept = ~is_edge | (draw() < 0.6)
    kept[:-1] &= ~(is_edge[1:] & (meant[:-1] == numbers.get(".", -1)) & (draw(size - 1) < 0.3))
    in_chat = np.flatnonzero((by_sentence() < chat_share)[:-1])
    forms, following = text.forms[in_chat], text.forms[in_chat + 1]
    for spelling, word in sorted(SPELLINGS, key=lambda pair: " " in pair[1]):
        first, *rest = (numbers[syllable] for syllable in word.split())
        places = in_chat[(forms == first) & ((following == rest[0]) if rest else True)]
        places = places[draw(len(places)) < CHAT_SHARE / len(TYPED_FORMS[word])]
        typed[places], meant[places] = numbers[spelling], numbers[word]
        kept[places + 1] &= not rest
    style = by_sentence()
    is_bare = (style < bare_share + mixed_share) & (
        (style < bare_share) | (draw() < by_sentence() ** 2)
    )
    casing = by_sentence()
    cases = np.select(
        [casing < 0.35, casing < 0.36, casing < 0.37], [LOWER, TITLE, UPPER], text.cases
    )
    return Text(np.where(is_bare, bare[typed], typed)[kept], cases[kept]), meant[kept]


def mix(
    parts: Sequence[tuple[Text, np.ndarray]], generator: np.random.Generator
) -> tuple[Text, np.ndarray]:
    """Spoiled texts as one, in stretches of a few sentences each."""
    typed = sum((text for text, _ in parts[1:]), parts[0][0])
    stretch = np.append(0, typed.forms[:-1] == 0).cumsum()
    order = np.argsort(generator.permutation(stretch[-1] + 1)[stretch], kind="stable")
    meant = np.concatenate([forms for _, forms in parts])
    return Text(typed.forms[order], typed.cases[order]), meant[order]


def likeness(text: Text, model: Text, bare: np.ndarray) -> np.ndarray:
    """[sentence]: how much its forms are those of `model`, in standard deviations."""
    own, wanted = (np.bincount(t.forms, minlength=len(bare)) + 1e-3 for t in (text, model))
    ratios = np.log(0.2 + 0.8 * (wanted / wanted.sum()) / (own / own.sum()))
    ratios[0] = 0
    scores = text.sums(ratios) / (text.lengths + 5)
    scores = (scores - scores.mean()) / (scores.std() + 1e-9)
    # Foreign sentences are unlike anything, but teach what to leave alone.
    return scores * ~text.is_foreign(bare)


def draw_sentences(text: Text, scores: np.ndarray, generator: np.random.Generator) -> Text:
    """A sample without repeats, which favours high scores."""
    order = np.argsort(-_PREFERENCE * scores - generator.gumbel(size=len(scores)))
    size = text.lengths[order].cumsum().searchsorted(_DRAWN * len(text.forms))
    return text.select(order[: size + 1])
