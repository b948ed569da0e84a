"""A pretrained transformer as a feature: one vector for each word, one sentence at a time."""

import json
import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..errors import InputError, require_torch
from .combining import frozen
from .module_feature import Call, Feature, module_feature, shim_of
from .pieces import PieceSplitter, load_tokenizer, save_tokenizer
from .shim import Precision, WeightsShim
from .words import batch_by_area, sentence_layout, sentence_lengths, word_forms

TRANSFORMER_LAYER = "word_transformer"
_MAX_POSITIONS = 256
_PIECES_PER_CALL = 1024
# Int8 is limited by memory traffic, and smaller activations stay in the CPU's cache.
_PIECES_PER_INT8_CALL = 512
# Shows bands and int8 which of the encoder's channels are large. They hardly depend on the text.
_SAMPLE_TEXT = (
    'Sáng 12-3 , ông Trần Văn Nam ( 54 tuổi , Hà Nội ) nói : " Nếu giá không giảm thì chúng tôi sẽ '
    'phải bán nhà ... " . Vì sao các công ty vẫn chưa được cấp phép ? The price rose by 5 % .'
)


def transformer_feature(
    name: str,
    depth: int | float = 0,
    tuned_layers: int = 8,
    mixed_layers: int | float = 4,
    precision: Precision = "float32",
    lowercase: bool = False,
    cached_windows: int = 0,
    bands: int = 0,
) -> Feature:
    """`name` is a Hugging Face model or a folder. `depth` keeps only its first layers.

    Below 1, `depth` and `mixed_layers` are shares, so that one config suits encoders of any size.
    """
    if bands < 0:
        raise InputError(f"bands must be at least 0, not {bands}.")
    settings = {"tuned_layers": tuned_layers, "mixed_layers": mixed_layers, "bands": bands}
    settings["cached_windows"] = cached_windows
    shim = WeightsShim(partial(_rebuild, settings), precision=precision, mixed_training=True)
    init = partial(_download, name, depth, settings)
    feature = module_feature(TRANSFORMER_LAYER, shim, partial(_windows, lowercase), init)
    # Bands of frozen layers have nothing to learn, so the whole output can be remembered.
    return (
        frozen(feature, cached_windows)
        if bands and cached_windows and not tuned_layers
        else feature
    )


def _download(
    name: str, depth: float, settings: dict[str, Any], model: Model, X: Any = None, Y: Any = None
) -> None:
    require_torch()
    from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

    from ..nn.running import limit_kernel_caches
    from ..nn.word_transformer import WordTransformer, count_layers

    shim = shim_of(model)
    if shim.is_built:
        return
    limit_kernel_caches()
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # It lists every weight that is left out on purpose.
    try:
        config = AutoConfig.from_pretrained(name)
        config.num_hidden_layers = count_layers(depth or math.inf, config.num_hidden_layers)
        tokenizer = AutoTokenizer.from_pretrained(name)
        transformer = AutoModel.from_pretrained(name, config=config, dtype="float32")
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not load the encoder {name!r}: {str(error).splitlines()[0]} "
            "Check the name and the connection, or give a folder that holds the model."
        ) from None
    finally:
        logging.set_verbosity(verbosity)
    adopt_transformer(model, WordTransformer(transformer, **settings), save_tokenizer(tokenizer))
    shim.module.standardise(shim.module.sample_inputs[0].to(shim.device))


def adopt_transformer(model: Model, module: Any, tokenizer_files: dict[str, bytes]) -> None:
    # The files are kept as they are: PhoBERT's tokenizer cannot write them a second time.
    config = module.transformer.config
    files = {**tokenizer_files, "config.json": config.to_json_string().encode()}
    shim_of(model).adopt(_with_splitter(module, files), files=files)
    model.set_dim("nO", module.output_width)


def _rebuild(settings: dict[str, Any], files: dict[str, bytes]) -> Any:
    from transformers import AutoConfig, AutoModel
    from transformers.initialization import no_init_weights

    from ..nn.word_transformer import WordTransformer

    config = AutoConfig.for_model(**json.loads(files["config.json"]))
    with no_init_weights():
        transformer = AutoModel.from_config(config, dtype="float32")
    return _with_splitter(WordTransformer(transformer, **settings), files)


def _with_splitter(module: Any, files: dict[str, bytes]) -> Any:
    import torch

    # RoBERTa's first two positions are never used.
    positions = getattr(module.transformer.config, "max_position_embeddings", 512) - 2
    module.splitter = PieceSplitter(load_tokenizer(files), min(positions, _MAX_POSITIONS))
    splitter = module.splitter
    pieces = [piece for word in splitter.split(_SAMPLE_TEXT.split()) for piece in word]
    ids = torch.tensor([splitter.prefix + pieces[: splitter.window] + splitter.suffix])
    module.sample_inputs = ids, torch.zeros_like(ids), torch.ones_like(ids)
    return module


def _windows(lowercase: bool, model: Model, docs: list[Doc]) -> Iterator[Call]:
    shim = shim_of(model)
    splitter: PieceSplitter = shim.module.splitter
    starts, is_word = sentence_layout(docs)
    tokens = np.flatnonzero(is_word)
    forms = word_forms(docs, lowercase)
    pieces = splitter.split([forms[token] for token in tokens])
    counts = [len(word) for word in pieces]
    windows = [
        range(first + start, first + end)
        for first, last in pairwise(np.cumsum([0, *sentence_lengths(starts, is_word)]).tolist())
        for start, end in splitter.windows(counts[first:last])
    ]
    prefix, suffix = splitter.prefix, splitter.suffix
    sizes = [len(prefix) + sum(counts[w.start : w.stop]) + len(suffix) for w in windows]
    area = _PIECES_PER_INT8_CALL if shim.precision == "int8" else _PIECES_PER_CALL
    for batch in batch_by_area(sizes, area):
        shape = len(batch), sizes[batch[-1]]
        ids = np.full(shape, splitter.tokenizer.pad_token_id or 0)
        owners = np.full(shape, -1)
        words: list[int] = []
        for row, index in enumerate(batch):
            window, size = windows[index], sizes[index]
            ids[row, :size] = prefix + [piece for word in window for piece in pieces[word]] + suffix
            numbers = len(words) + np.arange(len(window))
            owners[row, len(prefix) : size - len(suffix)] = numbers.repeat(
                [counts[w] for w in window]
            )
            words += window
        attention = np.arange(shape[1]) < np.array([sizes[index] for index in batch])[:, None]
        yield tokens[words], (ids, owners, attention.astype(np.int64))
