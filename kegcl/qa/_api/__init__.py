"""The whole job from Python. It runs the pipeline's own steps, in a folder of its own."""
