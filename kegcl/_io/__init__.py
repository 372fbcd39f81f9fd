"""Files: versioned artifacts, stored models' headers, downloads, the cache and users' tables.

It imports `_runtime`, and neither torch nor anything of a task.
"""
