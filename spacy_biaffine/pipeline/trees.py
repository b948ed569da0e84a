"""Go between the word sequences that the network parses and whole sentences of tokens."""

from itertools import pairwise

import numpy as np
from spacy.tokens import Doc

from ..layers.words import word_forms
from ..text.sentences import find_cuts


def cut_long_sentences(
    docs: list[Doc], tokens: np.ndarray, lengths: np.ndarray, max_length: int
) -> np.ndarray:
    """`lengths`, with each that is over `max_length` replaced by those of its parts."""
    if not len(lengths) or lengths.max() <= max_length:
        return lengths
    forms = word_forms(docs)
    parts: list[int] = []
    for start, end in pairwise(np.cumsum([0, *lengths])):
        words = [forms[token] for token in tokens[start:end]]
        parts += np.diff([0, *find_cuts(words, max_length), len(words)]).tolist()
    return np.array(parts)


def assemble_trees(
    starts: np.ndarray, tokens: np.ndarray, lengths: np.ndarray, local_heads: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One tree for each sentence, over all its tokens.

    The later parts of a cut sentence hang from the first part's root, and whitespace from the
    word before it, or from the root at the start of a sentence.
    Returns each token's head, and whether the network chose that arc.
    """
    sentence = np.cumsum(starts) - 1
    is_root = local_heads == 0
    # A sentence of whitespace alone is rooted at its first token.
    roots = np.flatnonzero(starts)
    with_words, first = np.unique(sentence[tokens[is_root]], return_index=True)
    roots[with_words] = tokens[is_root][first]
    heads = roots[sentence]

    last_word = np.full(len(starts), -1)
    last_word[tokens] = tokens
    last_word = np.maximum.accumulate(last_word)
    follows_word = (last_word >= 0) & (sentence[last_word] == sentence)
    follows_word[tokens] = False
    heads[follows_word] = last_word[follows_word]

    offsets = (np.cumsum(lengths) - lengths).repeat(lengths)
    heads[tokens[~is_root]] = tokens[(offsets + local_heads - 1)[~is_root]]
    is_labelled = np.zeros(len(starts), bool)
    is_labelled[tokens[~is_root]] = True
    return heads, is_labelled
