"""Saving and opening Keras models: the compact file, and what a stored config may name."""
