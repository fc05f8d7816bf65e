"""Make the lexicon, then the scorer: `python -m training.paraphrase.train`.

It needs `training/requirements.txt`. The encoders' vectors are cached for each language.
"""

import argparse
import random
from itertools import chain
from pathlib import Path

from bench import corpus
from training.paraphrase.examples import examples
from training.paraphrase.imitations import imitations
from training.paraphrase.inputs import read_sources
from training.paraphrase.lexicon import lexicon_of, link_chances, write_lexicon
from training.paraphrase.links import candidate_links
from training.paraphrase.pairs import train_pair_network
from training.paraphrase.scorer import align, save, train
from training.paraphrase.unrelated import unrelated


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    parser.add_argument("--only", choices=("lexicon", "scorer"))
    arguments = parser.parse_args()
    corpus.DATA = arguments.data

    if arguments.only != "scorer":
        sources = read_sources()
        links = candidate_links(sources)
        write_lexicon(lexicon_of(links, link_chances(links)), list(sources["languages"]))
    if arguments.only != "lexicon":
        pair = train_pair_network(random.Random(0))
        known = chain(examples(random.Random(0)), imitations(random.Random(0)))
        aligned = [each for example in known for each in align(example, pair)]
        save(train(pair, [*aligned, *unrelated(pair, random.Random(0))]))


if __name__ == "__main__":
    main()
