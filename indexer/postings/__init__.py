"""From a fingerprint to the documents that hold it: a memtable and immutable segments."""
