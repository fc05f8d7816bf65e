"""A second derived index: documents as overlapping windows, each a bag of words."""
