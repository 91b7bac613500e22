"""Models: their checkpoints, the hub, tokenizers and devices, and running them."""
