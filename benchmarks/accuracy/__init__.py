"""Model-written, model-labelled questions and the seeded shops they are asked of."""
