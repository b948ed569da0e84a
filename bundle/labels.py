"""Have the teacher label all that the small pipeline learns from.

silver/             model-labelled trees of each genre
train.conllu        gold trees, with those of other annotation styles redone by the teacher
calibration.conllu  gold trees that the small pipeline never learns
"""

from pathlib import Path
from typing import Annotated

import typer
from review_clauses import mark_clauses
from spacy.language import Language

from spacy_biaffine.annotations.sentence import STYLE, Sentence
from spacy_biaffine.cli.commands import say
from spacy_biaffine.cli.main import run_script
from spacy_biaffine.cli.options import GpuId, model_choice, output_option
from spacy_biaffine.evaluation.protocols import parse_gold_words
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.pipeline.annotating import annotate
from spacy_biaffine.progress import tracked
from spacy_biaffine.render.outputs import write_treebanks
from spacy_biaffine.training.distillation import label_shards, select_sentences
from spacy_biaffine.training.gold.splitting import split_at_random
from spacy_biaffine.training.raw_text import read_all

_WRITTEN_WORDS = 10_000
_CALIBRATION_SHARES = (85, 15)


def _label(teacher: Language, sentences: list[list[str]], folder: Path) -> None:
    say(f"{folder}: {len(sentences):,} sentences, {sum(map(len, sentences)):,} words")
    for shard in label_shards(teacher, sentences, folder):
        say(f"Wrote {shard}")


def _write_gold(teacher: Language, gold: list[Sentence], output: Path) -> None:
    """The small pipeline reads no style, so it must be taught just one."""
    own = [sentence for sentence in gold if not sentence.metadata(STYLE)]
    others = [sentence for sentence in gold if sentence.metadata(STYLE)]
    kept, calibration = split_at_random(own, _CALIBRATION_SHARES)
    redone = parse_gold_words(teacher, others, keep_tags=False)
    for sentence in redone:
        sentence.comments = ["# source = model-labelled"]
    train = kept * 2 + redone
    write_treebanks(
        [(output / "train.conllu", train), (output / "calibration.conllu", calibration)]
    )


def main(
    model: str,
    words: Path,
    output: Annotated[Path, output_option()],
    gold: Annotated[Path, typer.Option()],
    written: Annotated[Path, typer.Option()],
    exclude: Annotated[list[Path], typer.Option()],
    text_words: Annotated[int, typer.Option()],
    everyday_words: Annotated[int, typer.Option()],
    law_words: Annotated[int, typer.Option()],
    gpu_id: GpuId = -1,
) -> None:
    """`words` holds the segmented texts."""
    teacher = model_choice(model, None, gpu_id).load()
    held_out, trees = read_all(exclude), read_treebank(gold)
    for name, count in {"everyday": everyday_words, "law": law_words, "text": text_words}.items():
        like = read_all([gold]) if name == "text" else []
        chosen = select_sentences([words / f"{name}.txt"], held_out, count, like)
        _label(teacher, chosen, output / "silver" / name)
    chosen = select_sentences(sorted(written.glob("*.txt")), held_out, _WRITTEN_WORDS)
    _label(teacher, chosen, output / "written")
    marked = mark_clauses(
        read_treebank(output / "written"), reviews=min(2000, everyday_words // 100)
    )
    parsed = annotate(teacher, marked, keep_tags=True, keep_arcs=True)
    completed = tracked("Completing reviews", parsed, unit="sentences", total=len(marked))
    write_treebanks([(output / "silver/written.conllu", list(completed))])
    _write_gold(teacher, trees, output)


if __name__ == "__main__":
    run_script(main)
