"""T5 and the SenTScore decoder. Needs torch and transformers, but not spaCy."""
