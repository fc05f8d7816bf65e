"""Text in pictures: recognising it, and checking the text layer that a scan brings."""
