"""Work on a whole index: verify, repair, rebuild, copy and export."""
