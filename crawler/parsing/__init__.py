"""What does an answer hold? Text, links and lists of URLs. All of it runs in the workers."""
