"""The report: its fields, and who is credited with each character."""
