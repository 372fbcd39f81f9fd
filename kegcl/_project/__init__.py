"""Projects outside the checkout, which use the installed package."""
