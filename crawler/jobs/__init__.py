"""Runs, their budgets and schedules, and the turns that they take at each site."""
