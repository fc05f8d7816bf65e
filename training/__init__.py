"""How the shipped models and tables are made from the public data sets."""
