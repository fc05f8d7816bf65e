"""The storage engines: LevelDB on one machine, Kvrocks on several."""
