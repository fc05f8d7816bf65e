"""What is a topic about, and which sites belong to it?"""
