"""ELMo's bidirectional language model, with ELMoForManyLangs' arithmetic and weight names."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .embeddings import ScalarMix
from .encoders import presence_mask, reverse_sentences


@dataclass(frozen=True)
class ElmoShape:
    """The defaults are those of the released models."""

    character_width: int = 50
    word_width: int = 100
    max_characters: int = 50
    # Pairs of a window and its number of feature maps.
    filters: Sequence[Sequence[int]] = (
        (1, 32),
        (2, 32),
        (3, 64),
        (4, 128),
        (5, 256),
        (6, 512),
        (7, 1024),
    )
    activation: str = "relu"
    highways: int = 2
    depth: int = 2
    cell_width: int = 4096
    width: int = 512
    cell_clip: float = 3
    projection_clip: float = 3


def _table(rows: int, width: int) -> nn.ModuleDict:
    embedding = nn.Embedding(rows, width)
    nn.init.uniform_(embedding.weight, -0.25, 0.25)
    return nn.ModuleDict({"embedding": embedding})


class TokenEmbedder(nn.Module):
    """A word embedding beside a character CNN with highway layers, projected together."""

    def __init__(self, shape: ElmoShape, words: int, characters: int) -> None:
        super().__init__()
        self.activation = torch.tanh if shape.activation == "tanh" else torch.relu
        maps = sum(count for _, count in shape.filters) if shape.character_width else 0
        self.word_emb_layer = _table(words, shape.word_width) if shape.word_width else None
        self.char_emb_layer = _table(characters, shape.character_width) if maps else None
        if maps:
            self.convolutions = nn.ModuleList(
                nn.Conv1d(shape.character_width, count, window) for window, count in shape.filters
            )
            layers = nn.ModuleList(nn.Linear(maps, 2 * maps) for _ in range(shape.highways))
            self.highways = nn.ModuleDict({"_layers": layers})
        self.projection = nn.Linear(shape.word_width + maps, shape.width)

    def forward(self, words: Tensor, characters: Tensor) -> Tensor:
        """[word] and [word, character] -> [word, width]"""
        parts = []
        if self.word_emb_layer is not None:
            parts.append(self.word_emb_layer["embedding"](words))
        if self.char_emb_layer is not None:
            spelled = self.char_emb_layer["embedding"](characters).mT
            # The maximum includes the padding, as it did when the released models were trained.
            pooled = [convolve(spelled).max(dim=2).values for convolve in self.convolutions]
            maps = self.activation(torch.cat(pooled, dim=1))
            for highway in self.highways["_layers"].children():
                changed, gate = highway(maps).chunk(2, dim=1)
                maps = torch.lerp(changed.relu(), maps, gate.sigmoid())
            parts.append(maps)
        return self.projection(torch.cat(parts, dim=1))


class ProjectedLSTM(nn.Module):
    """An LSTM whose cell and projected output are clipped, which torch's own cannot do."""

    def __init__(self, shape: ElmoShape) -> None:
        super().__init__()
        self.shape = shape
        self.input_linearity = nn.Linear(shape.width, 4 * shape.cell_width, bias=False)
        self.state_linearity = nn.Linear(shape.width, 4 * shape.cell_width)
        self.state_projection = nn.Linear(shape.cell_width, shape.width, bias=False)

    def forward(self, inputs: Tensor) -> Tensor:
        shape = self.shape
        state = inputs.new_zeros(len(inputs), shape.width)
        cell = inputs.new_zeros(len(inputs), shape.cell_width)
        states = []
        for step in self.input_linearity(inputs).unbind(1):
            admit, keep, new, emit = (step + self.state_linearity(state)).chunk(4, dim=1)
            cell = _clip(admit.sigmoid() * new.tanh() + keep.sigmoid() * cell, shape.cell_clip)
            state = _clip(
                self.state_projection(emit.sigmoid() * cell.tanh()), shape.projection_clip
            )
            states.append(state)
        return torch.stack(states, dim=1)


def _clip(values: Tensor, limit: float) -> Tensor:
    return values.clamp(-limit, limit) if limit else values


class BiLM(nn.Module):
    def __init__(self, shape: ElmoShape, words: int, characters: int) -> None:
        super().__init__()
        self.depth = shape.depth
        self.token_embedder = TokenEmbedder(shape, words, characters)
        self.encoder = nn.ModuleDict(
            {
                f"{direction}_layer_{layer}": ProjectedLSTM(shape)
                for layer in range(shape.depth)
                for direction in ("forward", "backward")
            }
        )

    def forward(
        self, words: Tensor, characters: Tensor, sentences: Tensor, lengths: Tensor
    ) -> Tensor:
        """`sentences` [batch, position] indexes the distinct `words` and their `characters`.

        Returns [layer, batch, position, 2 * width]. Layer 0 is the token embedding, twice.
        """
        embedded = nn.functional.embedding(sentences, self.token_embedder(words, characters))
        layers = [torch.cat([embedded, embedded], dim=2)]
        ahead, behind = embedded, reverse_sentences(embedded, lengths)
        for layer in range(self.depth):
            # Every layer but the first is residual.
            ahead = self.encoder[f"forward_layer_{layer}"](ahead) + (ahead if layer else 0)
            behind = self.encoder[f"backward_layer_{layer}"](behind) + (behind if layer else 0)
            layers.append(torch.cat([ahead, reverse_sentences(behind, lengths)], dim=2))
        return torch.stack(layers)


class Elmo(nn.Module):
    """A frozen language model whose layers are mixed by learned weights and a learned scale."""

    def __init__(self, language_model: BiLM) -> None:
        super().__init__()
        self.language_model = language_model.requires_grad_(False)
        self.mix = ScalarMix(language_model.depth + 1)

    def forward(
        self, words: Tensor, characters: Tensor, sentences: Tensor, lengths: Tensor
    ) -> Tensor:
        """Returns [word, 2 * width], without each sentence's two boundary marks."""
        layers = self.language_model(words, characters, sentences, lengths)[:, :, 1:]
        return self.mix(layers[:, presence_mask(lengths - 2, layers.shape[2])])
