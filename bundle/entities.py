"""Give a small pipeline its entity head. Its trees and tags stay as they are."""

from pathlib import Path
from typing import Annotated, Any

from entity_labels import TAUGHT, Labelled, as_labelled, is_dev, read_labelled
from entity_training import OUTPUT_LABELS, PARSER, encode, find_spans, fit, score_words, span_f1
from entity_variants import Swapper, bare, vary
from spacy.language import Language
from thinc.api import fix_random_seed
from typer import Option

import spacy_biaffine
from spacy_biaffine.cli.commands import say
from spacy_biaffine.cli.main import run_script
from spacy_biaffine.cli.options import output_option, positive
from spacy_biaffine.errors import InputError
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.layers.entity_head import build_head, head_of
from spacy_biaffine.packaging.exporting import check_export, export_pipeline
from spacy_biaffine.pipeline.loading import set_entities
from spacy_biaffine.tasks.entities.docs import ENTITY_KEY

# Of the entities in each copy of a sentence, those that are swapped.
_SWAPPED_SHARE = 0.4


def copies(texts: list[Labelled], count: int, swapper: Swapper) -> list[Labelled]:
    """The texts themselves, then variants. One without entities has half as many."""
    return texts + [
        vary(text, swapper, _SWAPPED_SHARE)
        for text in texts
        for _ in range((count - 1) // (1 if text.spans else 2))
    ]


def new_head(nlp: Language) -> Any:
    """The shim of a head with random weights."""
    set_entities(nlp, True)
    parser: Any = nlp.get_pipe(PARSER)
    parser.label_data[ENTITY_KEY] = list(OUTPUT_LABELS)
    build_head(parser.model, len(OUTPUT_LABELS), keep=False)
    return head_of(parser.model)


def train_head(nlp: Language, train: list[Labelled], dev: list[Labelled], epochs: int) -> None:
    shim = new_head(nlp)
    head, checks = shim.module, {"as written": dev, "bare": list(map(bare, dev))}
    encoded = {name: encode(nlp, texts) for name, texts in checks.items() if texts}

    def report(epoch: int) -> None:
        for name, data in encoded.items():
            found = find_spans(score_words(head, data), data)
            say(f"Epoch {epoch}: dev F1 {span_f1(checks[name], found):.1f} {name}")

    data = encode(nlp, train)
    say(f"Training on {len(train):,} texts of {len(data.outputs):,} words.")
    batch_words = min(1500, 50 + len(data.outputs) // 100)
    fit(head, data, epochs=epochs, batch_words=batch_words, learn_rate=0.005, after_epoch=report)
    # Rounded so, they are saved in half the space.
    shim.hold(
        shim.cfg, {n: a.astype("float16").astype("float32") for n, a in shim.arrays().items()}
    )


def main(
    model: Path,
    output: Annotated[Path, output_option()],
    labels: Annotated[Path, Option(help="A folder of stand-off labels, or an annotated file")],
    assets: Annotated[Path, Option(help="Where their text and the lists of names are fetched to")],
    gold_copies: Annotated[int, positive()] = 12,
    taught_copies: Annotated[int, positive()] = 5,
    epochs: Annotated[int, positive()] = 6,
) -> None:
    check_export(output)
    fix_random_seed(0)
    nlp = spacy_biaffine.load(model)
    if labels.is_dir():
        texts = [text for text in read_labelled(assets, labels) if text.split == "train"]
        taught = list(read_labelled(assets, labels / TAUGHT)) if (labels / TAUGHT).exists() else []
    else:
        texts, taught = list(map(as_labelled, read_treebank(labels))), []
    if others := {label for text in texts for *_, label in text.spans} - set(OUTPUT_LABELS):
        raise InputError(f"{labels}: {min(others)} is not one of {', '.join(OUTPUT_LABELS)}.")
    gold, dev = ([text for text in texts if is_dev(text) == part] for part in (False, True))
    if not any(text.spans for text in gold):
        raise InputError(f"{labels}: no entities to learn from.")
    swapper = Swapper(gold + taught, assets if labels.is_dir() else None)
    train = copies(gold, gold_copies, swapper) + copies(taught, taught_copies, swapper)
    train_head(nlp, train, dev, epochs)
    export_pipeline(nlp, output, card=None, licence=None)


if __name__ == "__main__":
    run_script(main)
