"""The gate: which newcomers are duplicates, and what each one adds to the log."""
