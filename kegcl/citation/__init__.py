"""Node classification and link prediction on citation networks."""
