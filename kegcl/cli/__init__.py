"""The `kegcl` command. It may import any package, and none imports it."""
