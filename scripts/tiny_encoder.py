"""Write a tiny untrained XLM-R for a text file, so that the smoke workflow needs no download."""

import math
import sys
from collections import Counter
from pathlib import Path

import torch
from transformers import XLMRobertaConfig, XLMRobertaModel, XLMRobertaTokenizer


def write_tiny_encoder(text: str, folder: Path) -> None:
    counts = Counter(f"▁{syllable}" for syllable in text.split())
    counts.update(["▁", *"".join(text.split()), *"абвгд"])
    special = [(piece, 0.0) for piece in ("<s>", "<pad>", "</s>", "<unk>")]
    pieces = [(piece, math.log(count / counts.total())) for piece, count in counts.items()]
    tokenizer = XLMRobertaTokenizer(vocab=[*special, *pieces, ("<mask>", 0.0)])
    config = XLMRobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=66,
    )
    torch.manual_seed(0)
    XLMRobertaModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)


if __name__ == "__main__":
    write_tiny_encoder(Path(sys.argv[1]).read_text(encoding="utf-8"), Path(sys.argv[2]))
