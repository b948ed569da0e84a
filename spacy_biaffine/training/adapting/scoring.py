"""Score a pipeline on dev in the ways that a user will run it."""

from dataclasses import dataclass

from spacy.language import Language

from ...annotations.sentence import Sentence
from ...evaluation.pairs import compare
from ...evaluation.protocols import parse_gold_words, parse_text
from ...pipeline.inspection import missing_tags
from ...tasks.protocol import Task
from ...tasks.scoring import pair_scores
from ...tasks.trees.conll18 import percentages, score_sentences

Scores = dict[str, float]


@dataclass
class Dev:
    sentences: list[Sentence]
    task: Task

    @property
    def measure(self) -> str:
        return self.task.scoring.score_name

    def on_words(self, nlp: Language) -> Scores:
        parse = parse_gold_words(nlp, self.sentences, keep_tags=bool(missing_tags(nlp)))
        if self.task.scoring.aligns_words:
            return percentages(score_sentences(self.sentences, parse))
        return pair_scores(compare(self.sentences, parse, self.task), self.task.scoring)

    def on_text(self, nlp: Language) -> Scores | None:
        """None for a task that is scored on given words alone."""
        if not self.task.scoring.aligns_words:
            return None
        parse = parse_text(nlp, self.sentences, typed=False)
        return percentages(score_sentences(self.sentences, parse))
