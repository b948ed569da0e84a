"""A Hugging Face encoder whose layers are mixed and whose pieces are pooled into words."""

import re
from typing import Any

import torch
from torch import Tensor, nn

from .embeddings import ScalarMix

_LAYER_NUMBER = re.compile(r"(?:^|\.)layers?\.(\d+)\.")


class WordTransformer(nn.Module):
    def __init__(self, transformer: Any, *, tuned_layers: int, mixed_layers: int) -> None:
        """The top `tuned_layers` learn, or everything if it is negative."""
        super().__init__()
        if getattr(transformer, "pooler", None) is not None:
            transformer.pooler = None
        # On a CPU the fused kernel is several times slower to differentiate, and windows are short.
        transformer.set_attn_implementation("eager")
        self.transformer = transformer
        depth = transformer.config.num_hidden_layers
        self.mixed_layers = max(1, min(mixed_layers, depth))
        self.mix = ScalarMix(self.mixed_layers)
        self.is_frozen = tuned_layers == 0
        for name, parameter in transformer.named_parameters():
            layer = _LAYER_NUMBER.search(name)
            is_tuned = layer is not None and int(layer[1]) >= depth - tuned_layers
            parameter.requires_grad_(is_tuned or tuned_layers < 0)

    def forward(self, pieces: Tensor, words: Tensor, attention: Tensor) -> Tensor:
        """All [window, piece]. `words` numbers the word of each piece, and is -1 for no word.

        Returns [word, width]: the mean of each word's pieces.
        """
        if self.is_frozen:
            self.transformer.eval()
        output = self.transformer(pieces, attention_mask=attention, output_hidden_states=True)
        places = (words.flatten() >= 0).nonzero()[:, 0]
        owners = words.flatten()[places]
        layers = output.hidden_states[-self.mixed_layers :]
        mixed = self.mix(torch.stack([layer.flatten(0, 1) for layer in layers]))
        counts = torch.bincount(owners)
        sums = mixed.new_zeros(len(counts), mixed.shape[1])
        return sums.index_add(0, owners, mixed.index_select(0, places)) / counts[:, None]
