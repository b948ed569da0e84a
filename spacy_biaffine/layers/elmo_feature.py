"""ELMo as a feature."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..errors import InputError, require_torch
from .module_feature import Call, Feature, module_feature, shim_of
from .shim import WeightsShim
from .words import padded_batches, sentence_layout, sentence_lengths, word_forms

_WORDS_PER_CALL = 2048


def elmo(path: str | None, lowercase: bool = False) -> Feature:
    """`path` is an ELMoForManyLangs folder. It is read once, and saved with the pipeline."""
    return module_feature(
        "elmo", WeightsShim(_rebuild), partial(_encode, lowercase), partial(_read, path)
    )


def _read(path: str | None, model: Model, X: Any = None, Y: Any = None) -> None:
    if path is None:
        raise InputError(
            "The ELMo feature needs a model. Set paths.elmo, or leave the feature out."
        )
    require_torch()
    from ..io.elmo_folder import read_elmo

    lexicon, language_model = read_elmo(Path(path))
    shim_of(model).adopt(_with_lexicon(language_model, lexicon), **asdict(lexicon))
    model.set_dim("nO", 2 * lexicon.shape.width)


def _rebuild(shape: dict[str, Any], words: dict[str, int], characters: dict[str, int]) -> Any:
    from ..io.elmo_folder import ElmoLexicon
    from ..nn.language_model import ElmoShape

    lexicon = ElmoLexicon(ElmoShape(**shape), words, characters)
    return _with_lexicon(lexicon.build(), lexicon)


def _with_lexicon(language_model: Any, lexicon: Any) -> Any:
    from ..nn.language_model import Elmo

    module: Any = Elmo(language_model)
    module.lexicon = lexicon
    return module


def _encode(lowercase: bool, model: Model, docs: list[Doc]) -> Iterator[Call]:
    lexicon = shim_of(model).module.lexicon
    starts, is_word = sentence_layout(docs)
    tokens, forms = np.flatnonzero(is_word), word_forms(docs, lowercase)
    for words, lengths in padded_batches(sentence_lengths(starts, is_word), _WORDS_PER_CALL):
        rows = [tokens[row[:length]] for row, length in zip(words, lengths, strict=True)]
        yield (
            np.concatenate(rows),
            lexicon.encode([[forms[token] for token in row] for row in rows]),
        )
