"""Text files and tables, read as people really save them."""
