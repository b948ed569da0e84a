"""The story that comes with VTB's source, which never went through UD's validation."""

from dataclasses import dataclass, field
from pathlib import Path

from ..annotations.sentence import DEPREL, STYLE, UNKNOWN, UPOS, XPOS, Sentence, check_tree
from ..errors import InputError
from ..io.conllu import read_conllu

# The rest is the story dev set.
TRAINING_SENTENCES = 1200


@dataclass
class Story:
    train: list[Sentence] = field(default_factory=list)
    dev: list[Sentence] = field(default_factory=list)
    # Sentences that are not trees.
    left_out: int = 0


def read_story(path: Path, reference: list[Sentence]) -> Story:
    """Tags and labels that the `reference` treebank lacks are masked, and so is all XPOS."""
    known = {c: {row[c] for s in reference for row in s.words} for c in (UPOS, DEPREL)}
    story = Story()
    for number, sentence in enumerate(read_conllu(path)):
        try:
            check_tree(sentence)
        except InputError:
            story.left_out += 1
            continue
        for row in sentence.words:
            # Its conversion to universal tags made adverbs or conjunctions of all prepositions.
            if row[XPOS].lower() == "pre" or (row[XPOS], row[DEPREL]) == ("C", "case"):
                row[UPOS] = "ADP"
            row[XPOS] = UNKNOWN
            for column, values in known.items():
                row[column] = row[column] if row[column] in values else UNKNOWN
        sentence.set_metadata(STYLE, "story")
        (story.train if number < TRAINING_SENTENCES else story.dev).append(sentence)
    return story
