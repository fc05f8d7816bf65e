"""What is a text for? The genre model, its features, and teaching it corrections."""
