"""Words and sentences through a pretrained multilingual encoder."""

import functools

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH = 64


def encode(texts, name=ENCODER):
    """A vector for each text."""
    import torch

    with torch.inference_mode():
        vectors = _model(name).encode(list(texts), batch_size=BATCH, convert_to_tensor=True)
    return vectors.float().numpy()


@functools.cache
def _model(name):
    import torch
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu")
    # Half-width numbers double the speed, but only on processors that have instructions for them.
    return model.to(torch.bfloat16) if torch.cpu._is_avx512_bf16_supported() else model
