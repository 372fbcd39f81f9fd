"""The running process: messages, devices, compiled code, and the source files that a stage runs.

Of kegcl, it imports only the errors, the parameters and `_io`'s cache.
"""
