"""The `kegcl` command."""
