"""What is stored for each question, and in which format. None of it needs torch or spaCy."""
