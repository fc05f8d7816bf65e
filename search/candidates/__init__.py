"""Which documents are worth aligning with the checked text?"""
