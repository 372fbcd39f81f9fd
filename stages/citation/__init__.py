"""The stages of pipelines/citation, run as `python -m stages.citation.NAME`."""
