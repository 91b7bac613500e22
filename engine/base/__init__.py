"""What every other folder needs: errors, tasks, settings, files, limits, seeds and the memory budget."""
