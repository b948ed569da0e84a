"""Make run-on text from sentences, as people write it, with the places where they start."""

import random
from collections.abc import Sequence

from spacy_biaffine.text.sentences.breaker import LINE_END, SPACE, Run
from spacy_biaffine.text.sentences.typing_style import typed_spaces
from spacy_biaffine.text.spelling.spoiling import spoil

Sentence = list[str]

_LINE = "\n"
# What a writer puts between sentences, how often, and how often a capital then follows.
_JOINTS = {
    (): (44, 0.45),
    (",",): (24, 0.08),
    (_LINE,): (14, 0.6),
    ("...",): (5, 0.1),
    ("..",): (3, 0.1),
    ("🙂",): (6, 0.5),
    ("-",): (2, 0.4),
    (";",): (1, 0.1),
    (".",): (1, 0.0),
}
# Of the joints, the share that departs from the writer's habit.
_FICKLE = 0.2
_WRAPPED = 0.14
_ENDINGS = [["."], ["."], ["."], ["!"], ["..."], ["🙂"]]


def _draw_joint() -> tuple[str, ...]:
    return random.choices(list(_JOINTS), [weight for weight, _ in _JOINTS.values()])[0]


def _with_case(words: Sentence, capital: bool) -> Sentence:
    first = next((index for index, word in enumerate(words) if word[0].isalnum()), 0)
    word = words[first]
    word = (word[0].upper() if capital else word[0].lower()) + word[1:]
    return [*words[:first], word, *words[first + 1 :]]


def _without_final_mark(words: Sentence) -> Sentence:
    end = len(words)
    while end > 1 and not words[end - 1].strip(".!?;:"):
        end -= 1
    return words[:end]


def _spoil_inside(words: Sentence, habit: float, is_informal: bool) -> Sentence:
    if habit < (0.4 if is_informal else 0.08):
        words = [word for word in words if word != ","] or words
    if is_informal and random.random() < 0.04:
        place = random.randint(1, len(words))
        words = [*words[:place], random.choice([",", ",", "...", "🙂"]), *words[place:]]
    return words


def run_on(
    sentences: Sequence[Sentence], is_informal: bool, is_review: bool
) -> tuple[Run, list[int]]:
    """One writer's text, and the first word of each later sentence."""
    habit, commas = _draw_joint(), random.random()
    capitals = random.random() < _JOINTS[habit][1]
    words: list[str] = []
    starts, line_ends = [], []
    for sentence in sentences:
        sentence = _spoil_inside(_without_final_mark(sentence), commas, is_informal)
        if words:
            joint = _draw_joint() if random.random() < _FICKLE else habit
            if joint == (_LINE,):
                words += random.choice(_ENDINGS[3:]) if random.random() < 0.1 else []
                line_ends.append(len(words) - 1)
            else:
                words += joint
            first = next((i for i, word in enumerate(sentence) if word[0].isalnum()), 0)
            starts.append(len(words) + first)
            words += _with_case(sentence, capitals != (random.random() < 0.04))
        else:
            words += _with_case(sentence, random.random() < (0.95 if capitals else 0.5))
    # Whoever edits a text and marks its end seldom runs on.
    marked = 0.35 if is_review else 0.06
    if random.random() < (0.7 if len(sentences) == 1 else marked):
        words += random.choice(_ENDINGS) if is_informal else ["."]
    words = _typed(words, is_informal)
    gaps = [int(is_spaced) for is_spaced in typed_spaces(words)]
    if is_informal and random.random() < 0.3:
        _misplace_spaces(words, gaps)
    if not line_ends and random.random() < _WRAPPED:
        line_ends = _wrap(words, gaps)
    for word in line_ends:
        gaps[word] = LINE_END
    return Run(words, gaps), starts


def _typed(words: Sentence, is_informal: bool) -> Sentence:
    """The restorer mends most of these habits, and the rest reach the breaker."""
    style = random.random()
    if style < 0.12:
        words = spoil(words, "lowercase")
    elif style < 0.135:
        words = spoil(words, random.choice(["uppercase", "title-case"]))
    slips = 0.05 * is_informal
    return [
        spoil([word], random.choice(["chat", "no-diacritics"]))[0]
        if random.random() < slips
        else word
        for word in words
    ]


def _misplace_spaces(words: Sentence, gaps: list[int]) -> None:
    before, after = random.choice([(SPACE, SPACE), (0, 0), (SPACE, 0)])
    for index, word in enumerate(words[1:-1], start=1):
        if not word.strip(",."):
            gaps[index - 1 : index + 1] = before, after


def _wrap(words: Sentence, gaps: list[int]) -> list[int]:
    width = random.randint(40, 110)
    column, ends = random.choice([0, random.randrange(width)]), []
    for index, word in enumerate(words[:-1]):
        column += len(word) + 1
        if column > width and gaps[index]:
            column = 0
            ends.append(index)
    return ends
