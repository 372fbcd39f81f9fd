"""Finding a graph's concepts and a glossary's senses in English text, with spaCy."""
