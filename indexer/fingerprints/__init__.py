"""The hashes of a text, and the recipe that decides them."""
