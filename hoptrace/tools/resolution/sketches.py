"""Locality-sensitive hashing (SimHash) of embeddings, so that similar terms share a block."""

import math
from collections.abc import Sequence

import numpy as np

from hoptrace.models.embedder import Embedder

BITS = 512
BANDS = 24
BITS_PER_BAND = 12
SIMILAR_COSINE = 0.75
# The expected share of differing bits is the angle between two vectors over pi.
MAX_HAMMING_DISTANCE = int(BITS * math.acos(SIMILAR_COSINE) / math.pi)


def sketch(embedder: Embedder, texts: Sequence[str]) -> list[bytes]:
    if not texts:
        return []
    vectors = embedder.embed(texts)
    # The legacy generator's stream is frozen, so stored sketches stay comparable with new ones.
    planes = np.random.RandomState(0).standard_normal((vectors.shape[1], BITS))
    return [row.tobytes() for row in np.packbits(vectors @ planes > 0, axis=1)]


def bands(bits: int) -> list[str]:
    return [f"{band}:{(bits >> band * BITS_PER_BAND) % (1 << BITS_PER_BAND)}" for band in range(BANDS)]
