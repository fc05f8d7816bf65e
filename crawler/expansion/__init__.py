"""Finding more sites: reading catalogs, and walking the links from the seeds."""
