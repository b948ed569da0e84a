"""Pre-train a small ELMo: predict each word from its left, and from its right."""

import math
import random
from collections import Counter
from itertools import chain
from pathlib import Path

import torch
from torch import nn

from ...errors import InputError
from ...io.elmo_folder import (
    BEGIN,
    END,
    PADDING,
    UNSEEN,
    WORD_MARKS,
    ElmoLexicon,
    check_elmo_output,
    write_elmo,
)
from ...layers.words import batch_by_area
from ...nn.encoders import presence_mask
from ...nn.language_model import BiLM, ElmoShape
from ...progress import tracked
from ..raw_text import read_segmented

_VOCABULARY = 10_000
_WORDS_PER_BATCH = 1000
_LONGEST_SENTENCE = 50
_LEARN_RATE = 0.006
_REPORTS = 10


def _make_lexicon(sentences: list[list[str]], width: int) -> ElmoLexicon:
    shape = ElmoShape(
        character_width=16,
        word_width=width,
        max_characters=18,
        filters=((1, 16), (2, 16), (3, 32), (4, 32)),
        highways=1,
        cell_width=2 * width,
        width=width,
    )
    marks = [PADDING, UNSEEN, BEGIN, END]
    counts = Counter(word[: shape.max_characters - 2].strip() for word in chain(*sentences))
    words = dict.fromkeys([*marks, *(word for word, _ in counts.most_common(_VOCABULARY))])
    # The format cannot store a space, so it is one of the unknown characters.
    letters = [*marks, *WORD_MARKS, *sorted(set("".join(words)) - {" "})]
    return ElmoLexicon(
        shape, *({key: i for i, key in enumerate(keys)} for keys in (words, letters))
    )


def _loss(
    model: BiLM, output: nn.Module, lexicon: ElmoLexicon, batch: list[list[str]]
) -> torch.Tensor:
    words, characters, sentences, lengths = map(torch.as_tensor, lexicon.encode(batch))
    ahead, behind = model(words, characters, sentences, lengths)[-1].chunk(2, dim=2)
    targets = words[sentences]
    has_next = presence_mask(lengths - 1, sentences.shape[1] - 1)
    states = torch.cat([ahead[:, :-1][has_next], behind[:, 1:][has_next]])
    expected = torch.cat([targets[:, 1:][has_next], targets[:, :-1][has_next]])
    return output(states.float(), expected).loss


def pretrain_elmo(segmented: Path, folder: Path, *, width: int, words: int) -> None:
    """Train on `words` words drawn from the text, which is repeated if it has fewer."""
    check_elmo_output(folder)
    generator = random.Random(0)
    torch.manual_seed(0)
    available = [s for s in read_segmented(segmented) if len(s) <= _LONGEST_SENTENCE]
    if not available:
        raise InputError(f"{segmented}: no sentences of up to {_LONGEST_SENTENCE} words found.")
    sentences = []
    while words > 0:
        for sentence in generator.sample(available, len(available)):
            if words > 0:
                sentences.append(sentence)
                words -= len(sentence)
    batches = list(batch_by_area([len(sentence) for sentence in sentences], _WORDS_PER_BATCH))
    generator.shuffle(batches)
    lexicon = _make_lexicon(sentences, width)
    model, size = lexicon.build(), len(lexicon.words)
    output = nn.AdaptiveLogSoftmaxWithLoss(
        width, size, [max(1, size // 20), max(2, size // 4)], 1.0
    )
    parameters = [*model.parameters(), *output.parameters()]
    optimizer = torch.optim.Adam(parameters, _LEARN_RATE, betas=(0.9, 0.99), fused=True)
    losses = []
    for step, batch in enumerate(tracked("Training ELMo", batches, unit="steps"), start=1):
        optimizer.param_groups[0]["lr"] = _LEARN_RATE * min(
            step / 20, 1 - (step - 1) / len(batches)
        )
        loss = _loss(model, output, lexicon, [sentences[index] for index in batch])
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if len(losses) * _REPORTS >= len(batches) or step == len(batches):
            perplexity = math.exp(sum(losses) / len(losses))
            print(
                f"Step {step} of {len(batches)}: training perplexity {perplexity:.0f}", flush=True
            )
            losses = []
    write_elmo(folder, lexicon, model)
