"""The sparse and compiled operations behind the layers. tests/oracles.py has plain versions."""
