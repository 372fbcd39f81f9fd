"""Finetuning infused with dependency graphs."""
