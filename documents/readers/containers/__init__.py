"""Files that hold other files or many documents."""
