"""The rules of politeness, apart from Scrapy: blocks, robots.txt and stored pacing."""
