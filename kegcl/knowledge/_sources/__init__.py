"""Readers of ConceptNet, Wiktionary and users' own graphs and glossaries."""
