"""Language models that reason over graphs."""
