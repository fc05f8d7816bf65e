"""From text to words: the tokeniser, normal forms and disguised letters."""
