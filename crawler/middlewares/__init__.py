"""What every request passes, one concern a file. `settings/scrapy.py` gives the order."""
