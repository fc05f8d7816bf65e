"""How a process reaches the index: as its owner, over a socket, over HTTP or in a cluster."""
