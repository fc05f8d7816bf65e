"""The index beyond one machine: stored in Kvrocks, with one writer chosen through PostgreSQL."""
