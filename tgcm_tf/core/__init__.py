"""What every other package builds on: paragraphs and their limits, results, errors, and stored files."""
