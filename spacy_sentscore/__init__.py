"""Few-shot entity tagging for spaCy: a T5 teacher distilled into a BiLSTM."""
