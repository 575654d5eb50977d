"""The joint pointer, the presets' architecture: a pointer network over a BERT that reads all sentences together."""
