"""An ensemble of two joint pointers, which the preset `careful` is."""
