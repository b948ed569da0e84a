"""The shared transformer's output, in the form that spacy-transformers passes to listeners."""

from typing import Any

import numpy as np
from spacy_transformers.data_classes import FullTransformerBatch, TransformerData, WordpieceBatch
from thinc.types import Ragged
from transformers.utils.generic import ModelOutput


class WordBatch(FullTransformerBatch):
    """A batch that is already split by Doc, in both directions."""

    @classmethod
    def of(cls, outputs: list[Any]) -> "WordBatch":
        batch: Any = cls.empty(0)
        batch.cached_doc_data = [_as_transformer_data(rows) for rows in outputs]
        return batch

    def unsplit_by_doc(self, arrays: Any) -> Any:
        return [tensors[0][0] for tensors in arrays]


def _as_transformer_data(rows: Any) -> TransformerData:
    if not len(rows):
        return TransformerData.empty()
    align: Any = np.arange(len(rows), dtype="i"), np.ones(len(rows), dtype="i")
    return TransformerData(
        WordpieceBatch.empty(), ModelOutput(last_hidden_state=rows[None]), Ragged(*align)
    )
