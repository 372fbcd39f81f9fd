"""Language models: loading and storing them, laying out a question's tokens, and pooling.

Token ids go in, and one vector for each choice or sentence comes out. It imports no task.
"""
