"""The spaCy components and every registered function."""
