"""A Hugging Face encoder whose layers are mixed and whose pieces are pooled into words."""

import re
from typing import Any

import torch
from torch import Tensor, nn

from .embeddings import ScalarMix

_LAYER_NUMBER = re.compile(r"(?:^|\.)layers?\.(\d+)\.")


def count_layers(wanted: float, depth: int) -> int:
    """A number of layers, or below 1 a share of them."""
    return max(1, round(wanted * depth if wanted < 1 else min(wanted, depth)))


class LayerBands(nn.Module):
    """The means of runs of neighbouring layers, side by side.

    Each layer's channels are standardised first, since a few of them would drown the others.
    """

    centre: Tensor
    spread: Tensor

    def __init__(self, layers: int, bands: int, width: int) -> None:
        super().__init__()
        self.bands = bands
        self.register_buffer("centre", torch.zeros(layers, 1, width))
        self.register_buffer("spread", torch.ones(layers, 1, width))

    def fit(self, layers: Tensor) -> None:
        self.centre = layers.mean(dim=1, keepdim=True)
        # Twice the deviation gives the scale of the static vectors.
        self.spread = 2 * layers.std(dim=1, keepdim=True) + 1e-6

    def forward(self, layers: Tensor) -> Tensor:
        """[layer, piece, width] -> [piece, band * width]"""
        runs = ((layers - self.centre) / self.spread).tensor_split(self.bands)
        return torch.cat([run.mean(dim=0) for run in runs], dim=1)


class WordTransformer(nn.Module):
    def __init__(
        self,
        transformer: Any,
        *,
        tuned_layers: int,
        mixed_layers: float,
        cached_windows: int = 0,
        bands: int = 0,
    ) -> None:
        """The top `tuned_layers` learn, or everything if it is negative.

        Training remembers the output of the other layers for up to `cached_windows` windows.
        With `bands`, the top `mixed_layers` give that many means in place of one learned mix.
        """
        super().__init__()
        if getattr(transformer, "pooler", None) is not None:
            transformer.pooler = None
        # On a CPU the fused kernel is several times slower to differentiate, and windows are short.
        transformer.set_attn_implementation("eager")
        self.transformer = transformer
        depth = transformer.config.num_hidden_layers
        self.mixed_layers = count_layers(mixed_layers, depth)
        bands, width = min(bands, self.mixed_layers), transformer.config.hidden_size
        self.mix = (
            LayerBands(self.mixed_layers, bands, width) if bands else ScalarMix(self.mixed_layers)
        )
        self.output_width = width * max(1, bands)
        self.is_frozen = tuned_layers == 0
        self.frozen_depth = max(0, depth - tuned_layers) if tuned_layers > 0 else 0
        # The cache holds one layer's states, so it is of no use to a mix that reaches lower.
        is_enough = self.frozen_depth and self.mixed_layers <= tuned_layers + 1
        self.cached_windows = cached_windows if is_enough else 0
        self._frozen_states: dict[tuple[int, ...], Tensor] = {}
        if self.cached_windows and not hasattr(getattr(transformer, "encoder", None), "layer"):
            raise ValueError("cached_windows needs an encoder that is laid out as BERT is.")
        for name, parameter in transformer.named_parameters():
            layer = _LAYER_NUMBER.search(name)
            is_tuned = layer is not None and int(layer[1]) >= depth - tuned_layers
            parameter.requires_grad_(is_tuned or tuned_layers < 0)

    def standardise(self, pieces: Tensor) -> None:
        """Fit the bands, if there are any, to one window [1, piece] of ordinary text."""
        if isinstance(self.mix, LayerBands):
            with torch.no_grad():
                states = self.transformer.eval()(pieces, output_hidden_states=True).hidden_states
            self.mix.fit(torch.cat(states[-self.mixed_layers :])[:, 1:-1])

    def forward(self, pieces: Tensor, words: Tensor, attention: Tensor) -> Tensor:
        """All [window, piece]. `words` numbers the word of each piece, and is -1 for no word.

        Returns [word, width]: the mean of each word's pieces.
        """
        if self.is_frozen:
            self.transformer.eval()
        if self.training and self.cached_windows:
            states = self._run_from_cache(pieces, attention)
        else:
            output = self.transformer(pieces, attention_mask=attention, output_hidden_states=True)
            states = output.hidden_states
        places = (words.flatten() >= 0).nonzero()[:, 0]
        owners = words.flatten()[places]
        layers = states[-self.mixed_layers :]
        mixed = self.mix(torch.stack([layer.flatten(0, 1) for layer in layers]))
        counts = torch.bincount(owners)
        sums = mixed.new_zeros(len(counts), mixed.shape[1])
        return sums.index_add(0, owners, mixed.index_select(0, places)) / counts[:, None]

    def _run_from_cache(self, pieces: Tensor, attention: Tensor) -> list[Tensor]:
        """The states that enter the first tuned layer, and that leave each."""
        layers = self.transformer.encoder.layer
        bias = (attention[:, None, None] - 1) * 1e4  # [window, head, query, key]
        lengths = attention.sum(dim=1).tolist()
        keys = [tuple(row[:length]) for row, length in zip(pieces.tolist(), lengths, strict=True)]
        frozen = [self._frozen_states.get(key) for key in keys]
        if new := [row for row, found in enumerate(frozen) if found is None]:
            self.transformer.eval()  # A remembered output must not hold one dropout mask for good.
            with torch.no_grad():
                computed = self.transformer.embeddings(pieces[new])
                for layer in layers[: self.frozen_depth]:
                    computed = layer(computed, bias[new])
            self.transformer.train()
            for row, window in zip(new, computed, strict=True):
                frozen[row] = kept = window[: lengths[row]].half()
                if len(self._frozen_states) < self.cached_windows:
                    self._frozen_states[keys[row]] = kept
        present = [window for window in frozen if window is not None]
        states = [nn.utils.rnn.pad_sequence(present, batch_first=True).float()]
        for layer in layers[self.frozen_depth :]:
            states.append(layer(states[-1], bias))
        return states
