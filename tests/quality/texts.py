import re
import tomllib
from pathlib import Path

from documents.model import Document
from documents.text.tokeniser import split_words
from quality.judge import Policy, judge
from settings.quality import QualitySettings

GOOD, JUNK, LANGUAGES, TOPIC, DOUBTFUL = tomllib.loads(
    Path(__file__).with_name("texts.toml").read_text("utf-8")
).values()
_LIMITS = QualitySettings()
POLICY = Policy(_LIMITS, _LIMITS.genres, _LIMITS.languages)


def verdict(text, policy=POLICY, link_density=0.0, **context):
    return judge(Document("text", text), split_words(text), policy, link_density, **context)


def unwanted(text, **context):
    return float(re.search(r"unwanted genre ([\d.]+),", verdict(text, **context).detail)[1])
