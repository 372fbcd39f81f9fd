"""Multiple-choice question answering with KE-GCL."""
