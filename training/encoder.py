"""Single words through a multilingual sentence encoder, in numpy alone."""

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS, HEADS, WIDTH = 12, 12, 384
BATCH = 64


def encode(words):
    """A vector for each word."""
    weights = load_file(hf_hub_download(ENCODER, "model.safetensors"))
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    pieces = [tokenizer.encode(word).ids for word in words]
    lengths = np.array([len(ids) for ids in pieces])
    vectors = np.empty((len(words), WIDTH), np.float32)
    # Words of one length need neither padding nor a mask.
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            vectors[batch] = _forward(weights, np.array([pieces[row] for row in batch]))
    return vectors


def _forward(weights, ids):
    count, length = ids.shape

    def dense(name, values):
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, values):
        values = values - values.mean(1, keepdims=True)
        values /= np.sqrt((values * values).mean(1, keepdims=True) + 1e-12)
        return values * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    state = weights["embeddings.word_embeddings.weight"][ids]
    state += weights["embeddings.position_embeddings.weight"][:length]
    state += weights["embeddings.token_type_embeddings.weight"][0]
    state = norm("embeddings", state.reshape(-1, WIDTH))
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            dense(f"{layer}.attention.self.{part}", state)
            .reshape(count, length, HEADS, -1)
            .swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) * (WIDTH / HEADS) ** -0.5
        attention = np.exp(scores - scores.max(3, keepdims=True))
        mixed = (attention / attention.sum(3, keepdims=True)) @ value
        attended = dense(f"{layer}.attention.output.dense", mixed.swapaxes(1, 2).reshape(-1, WIDTH))
        state = norm(f"{layer}.attention.output", state + attended)
        inner = dense(f"{layer}.intermediate.dense", state)
        inner *= 0.5 + 0.5 * np.tanh(inner * (0.7978846 + 0.0356774 * inner * inner))
        state = norm(f"{layer}.output", state + dense(f"{layer}.output.dense", inner))
    return state.reshape(count, length, WIDTH).mean(1)
