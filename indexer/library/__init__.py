"""Finding documents by their words, their descriptions, their sites and their dates."""
