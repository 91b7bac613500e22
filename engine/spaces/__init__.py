"""Where words become vectors: the unembedding, plain matrices and layers, with their whitening and cache."""
