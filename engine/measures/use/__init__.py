"""Whether a model uses a concept: swap it for another inside the model, and watch the behaviour."""
