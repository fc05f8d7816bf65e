"""Crawls and expansions as jobs: their runs, budgets and schedules."""
