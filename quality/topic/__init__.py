"""What is a text about? Themes, and the model of a topic."""
