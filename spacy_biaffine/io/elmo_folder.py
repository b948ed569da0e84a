"""The ELMoForManyLangs folder format."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
import torch

from ..errors import InputError
from ..nn.language_model import BiLM, ElmoShape
from .writing import check_outputs, replacing

BEGIN, END, UNSEEN, PADDING = "<bos>", "<eos>", "<oov>", "<pad>"
# In this order a word's row starts and ends.
WORD_MARKS = ("<eow>", "<bow>")
_ARCHITECTURE = "architecture.json"
# A released folder names one of the package's own configs, and may hold no copy of it.
_RELEASED_SHAPES = {
    "cnn_50_100_512_4096_sample.json": ElmoShape(),
    "cnn_0_100_512_4096_sample.json": ElmoShape(character_width=0),
}
_CONFIG_KEYS = {
    "token_embedder": {
        "char_dim": "character_width",
        "word_dim": "word_width",
        "max_characters_per_token": "max_characters",
        "filters": "filters",
        "activation": "activation",
        "n_highway": "highways",
    },
    "encoder": {
        "n_layers": "depth",
        "dim": "cell_width",
        "projection_dim": "width",
        "cell_clip": "cell_clip",
        "proj_clip": "projection_clip",
    },
}
_KINDS = {"token_embedder": "cnn", "encoder": "elmo"}


@dataclass
class ElmoLexicon:
    shape: ElmoShape
    words: dict[str, int]
    characters: dict[str, int]

    def build(self) -> BiLM:
        return BiLM(self.shape, len(self.words), len(self.characters))

    def encode(self, sentences: Sequence[Sequence[str]]) -> tuple[np.ndarray, ...]:
        """The arguments of `BiLM.forward`, with boundary marks around each sentence."""
        longest = self.shape.max_characters - 2
        distinct = {BEGIN: 0, END: 1}
        lengths = np.array([len(sentence) + 2 for sentence in sentences])
        indices = np.ones((len(sentences), lengths.max()), np.int64)
        for row, sentence in zip(indices, sentences, strict=True):
            row[: len(sentence) + 1] = [
                distinct.setdefault(word[:longest], len(distinct)) for word in [BEGIN, *sentence]
            ]
        words = np.array([self.words.get(word, self.words.get(UNSEEN, 0)) for word in distinct])
        characters = np.full((len(distinct), longest + 2), self.characters.get(PADDING, 0))
        unknown = self.characters.get(UNSEEN, 0)
        for row, word in zip(characters, distinct, strict=True):
            spelling = [WORD_MARKS[0], *([word] if word in (BEGIN, END) else word), WORD_MARKS[1]]
            row[: len(spelling)] = [self.characters.get(letter, unknown) for letter in spelling]
        return words, characters, indices, lengths


def read_elmo(folder: Path) -> tuple[ElmoLexicon, BiLM]:
    try:
        shape = _read_shape(folder)
        words = _read_dictionary(folder / "word.dic") if shape.word_width else {}
        characters = _read_dictionary(folder / "char.dic") if shape.character_width else {}
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Is this an ELMo folder?") from None
    lexicon = ElmoLexicon(shape, words, characters)
    model = lexicon.build()
    for name, part in model.named_children():
        path = folder / f"{name}.pkl"
        try:
            # `weights_only` refuses a pickle that would run code.
            part.load_state_dict(torch.load(path, map_location="cpu", weights_only=True))
        except (OSError, RuntimeError) as error:
            raise InputError(f"{path}: {' '.join(str(error).split())[:200]}") from None
        except Exception:  # A damaged pickle can raise nearly anything.
            raise InputError(f"{path}: holds something other than plain weights.") from None
    return lexicon, model


def _read_shape(folder: Path) -> ElmoShape:
    path = folder / "config.json"
    try:
        given = PurePosixPath(json.loads(path.read_bytes())["config_path"])
        # The path is often absolute, and from the machine that trained the model.
        path = next(
            (p for p in (folder / given, folder / given.name) if p.is_file()), folder / given.name
        )
        if not path.exists() and given.name in _RELEASED_SHAPES:
            return _RELEASED_SHAPES[given.name]
        config = json.loads(path.read_bytes())
        if any(config[part]["name"].lower() != kind for part, kind in _KINDS.items()):
            raise ValueError("only the cnn embedder with the elmo encoder is supported")
        return ElmoShape(
            **{
                ours: config[part][key]
                for part, keys in _CONFIG_KEYS.items()
                for key, ours in keys.items()
            }
        )
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a usable ELMo config: {error!r}") from None


def _read_dictionary(path: Path) -> dict[str, int]:
    entries = {}
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        try:
            # As in the original reader, a whitespace key is stripped away and read as U+3000.
            key, _, index = line.decode("utf-8-sig").strip().rpartition("\t")
            entries[key or "\u3000"] = int(index)
        except ValueError:
            raise InputError(f"{path}:{number}: expected a token, a tab and a number.") from None
    return entries


def check_elmo_output(folder: Path) -> None:
    """A released model has no architecture file, and is not ours to replace."""
    names = "config.json", "word.dic", "char.dic", "encoder.pkl", "token_embedder.pkl"
    paths = [folder / name for name in names]
    if not (folder / _ARCHITECTURE).exists() and (taken := next(filter(Path.exists, paths), None)):
        raise InputError(f"{taken}: train-elmo did not write this. Choose another folder.")
    check_outputs(paths, make_folders=True)


def write_elmo(folder: Path, lexicon: ElmoLexicon, model: BiLM) -> None:
    check_elmo_output(folder)
    config = {
        part: {
            "name": _KINDS[part],
            **{key: getattr(lexicon.shape, ours) for key, ours in keys.items()},
        }
        for part, keys in _CONFIG_KEYS.items()
    }
    with ExitStack() as stack:

        def draft(name: str) -> Path:
            return stack.enter_context(replacing(folder / name, make_folders=True))

        draft(_ARCHITECTURE).write_text(json.dumps({**config, "dropout": 0.0}, indent=2))
        for name, entries in (("word.dic", lexicon.words), ("char.dic", lexicon.characters)):
            lines = "".join(f"{key}\t{index}\n" for key, index in entries.items())
            draft(name).write_bytes(lines.encode())
        for name, part in model.named_children():
            with draft(f"{name}.pkl").open("wb") as file:
                torch.save(part.state_dict(), file)
        draft("config.json").write_text(json.dumps({"config_path": _ARCHITECTURE}))
