"""Sentences, training and export of the small models. Torch is used here and nowhere else."""
