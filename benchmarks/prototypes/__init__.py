"""Other forms of KE-GCL's parts, which are tried on dev before any earns a parameter."""
