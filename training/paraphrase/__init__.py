"""Makes the lexicon and the scorer that find rewritten and translated text."""
