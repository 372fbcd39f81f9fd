"""From questions to the model's input: grounding, definitions, subgraphs and tokens."""
