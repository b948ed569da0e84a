"""Train the parsers that ours is compared with: spaCy's own pipeline and UDPipe 1."""

import subprocess
import sys
from pathlib import Path


def _spacy(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "spacy", *map(str, arguments)], check=True)


def train_spacy(train: Path, dev: Path, folder: Path) -> Path:
    """spaCy's `efficiency` config with pyvi, a tagger, a morphologizer and a parser."""
    model = folder / "model-best"
    finished = folder / "finished"
    if finished.exists():
        return model
    folder.mkdir(parents=True, exist_ok=True)
    for treebank in (train, dev):
        _spacy("convert", treebank, folder, "--n-sents", 10)
    config = folder / "config.cfg"
    pipes = "tagger,morphologizer,parser"
    _spacy("init", "config", config, "--force", "-l", "vi", "-p", pipes, "-o", "efficiency")
    overrides = {
        "paths.train": folder / f"{train.stem}.spacy",
        "paths.dev": folder / f"{dev.stem}.spacy",
        # "!" is one of the treebank's tags.
        "components.tagger.neg_prefix": "NOT-",
        # Dev has another XPOS tag set.
        "training.score_weights.tag_acc": 0.0,
        "training.max_steps": 3000,
    }
    _spacy("train", config, "-o", folder, *(f"--{key}={value}" for key, value in overrides.items()))
    finished.touch()
    return model


def train_udpipe(train: Path, dev: Path, folder: Path) -> Path:
    """UDPipe 1 with its defaults, but for a tokenizer cut to 30 epochs."""
    from ufal import udpipe

    model = folder / "vi.udpipe"
    if model.exists():
        return model

    def read(path: Path) -> udpipe.Sentences:
        reader = udpipe.InputFormat.newConlluInputFormat()
        reader.setText(path.read_text(encoding="utf-8"))
        sentences, sentence = udpipe.Sentences(), udpipe.Sentence()
        while reader.nextSentence(sentence):
            sentences.append(sentence)
            sentence = udpipe.Sentence()
        return sentences

    error = udpipe.ProcessingError()
    weights = udpipe.Trainer.train(
        "morphodita_parsito", read(train), read(dev), "epochs=30", "", "", error
    )
    if error.occurred():
        raise SystemExit(f"UDPipe could not train: {error.message}")
    folder.mkdir(parents=True, exist_ok=True)
    model.write_bytes(weights)
    return model
