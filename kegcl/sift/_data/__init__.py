"""A task's examples, from GLUE's layouts, HANS or a user's own table."""
