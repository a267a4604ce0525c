"""Users' files to Docs, and the score file."""
