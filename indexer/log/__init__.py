"""The append-only log of documents, from which everything else is derived."""
