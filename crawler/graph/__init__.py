"""The graph of links between sites, and its strongly connected components."""
