"""The sites and catalogs that a curator gives, and the files that they come in."""
