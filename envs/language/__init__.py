"""Cards and moves in English: writing them, and reading what a person or a model replies."""
