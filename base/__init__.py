"""What every other folder needs: errors, the data folder, locks, workers, times and URLs."""
