"""Build the book and make teaching material from its chapters."""
