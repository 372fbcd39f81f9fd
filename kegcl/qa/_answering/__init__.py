"""A trained model on new questions, and the reasons for its answers."""
