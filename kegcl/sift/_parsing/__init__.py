"""The biaffine parser, and the other ways in which a text gets its graph."""
