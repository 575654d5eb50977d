"""The conditional pointer network of Farahnak and Kosseim."""
