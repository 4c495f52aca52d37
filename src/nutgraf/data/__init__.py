"""Reading, writing and filtering rows."""
