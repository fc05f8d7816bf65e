"""The checked paper: its parts, its quotations and its words."""
