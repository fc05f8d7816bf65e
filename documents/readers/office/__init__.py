"""Files of word processors and presentation programs."""
