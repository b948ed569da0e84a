"""Drop the pieces of a multilingual encoder that Vietnamese and Latin-script text do not need."""

import json
from collections.abc import Iterable

import regex
import torch
from thinc.api import Model

from ..layers.module_feature import shim_of
from ..layers.transformer_feature import adopt_transformer
from ..text.syllables import is_vietnamese_syllable

_LATIN = regex.compile(r"[\p{Latin}\p{Common}\p{Inherited}]+")
_VIETNAMESE = regex.compile("[ơưƠƯ\u1ea0-\u1ef9]")
_COMMONEST_LATIN_PIECES = 20_000


def _is_basic(piece: str) -> bool:
    """One character, a syllable, or a part of one that only Vietnamese would write."""
    return len(piece) <= 1 or is_vietnamese_syllable(piece) or bool(_VIETNAMESE.search(piece))


def trim_vocabulary(layer: Model, words: Iterable[str]) -> tuple[int, int] | None:
    """Keep the pieces of `words`, of Vietnamese, single Latin characters, and common Latin pieces.

    Other words are then spelled with what is left. Returns the sizes before and after, or None
    for a tokenizer that is not a SentencePiece unigram model, which is left as it is.
    """
    shim = shim_of(layer)
    module, files = shim.module, dict(shim.cfg["files"])
    description = json.loads(files.get("tokenizer.json", "{}"))
    if description.get("model", {}).get("type") != "Unigram":
        return None
    vocabulary = description["model"]["vocab"]
    special = {token["id"] for token in description["added_tokens"]}
    latin = [index for index, (piece, _) in enumerate(vocabulary) if _LATIN.fullmatch(piece)]
    latin.sort(key=lambda index: -vocabulary[index][1])
    spellings = list({spelling for word in words for spelling in (word, word.lower())})
    kept = sorted(
        special.union(
            latin[:_COMMONEST_LATIN_PIECES],
            (index for index in latin if _is_basic(vocabulary[index][0].lstrip("▁"))),
            *module.splitter.split(spellings),
        )
    )
    new_ids = {old: new for new, old in enumerate(kept)}
    description["model"]["vocab"] = [vocabulary[index] for index in kept]
    for token in description["added_tokens"]:
        token["id"] = new_ids[token["id"]]
    files["tokenizer.json"] = json.dumps(description, ensure_ascii=False).encode()
    settings = json.loads(files["tokenizer_config.json"])
    settings.pop("added_tokens_decoder", None)
    files["tokenizer_config.json"] = json.dumps(settings).encode()

    old = module.transformer.get_input_embeddings()
    module.transformer.set_input_embeddings(
        torch.nn.Embedding.from_pretrained(
            old.weight[kept], freeze=not old.weight.requires_grad, padding_idx=old.padding_idx
        )
    )
    module.transformer.config.vocab_size = len(kept)
    adopt_transformer(layer, module, files)
    return len(vocabulary), len(kept)
