"""The stages of pipelines/sift/dvc.yaml."""
