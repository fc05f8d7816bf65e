"""Finds text that was rewritten or translated, and so shares no shingles with its source."""
