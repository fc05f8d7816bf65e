"""The public rewrites and translations, cut once into a part to learn from and a part to report."""

from xxhash import xxh32_intdigest

from bench.corpus import records


def is_held_out(name):
    """Half of all source documents and essays. Nothing is trained or tuned on them."""
    return xxh32_intdigest(name.encode()) % 2 == 1


def reworded(held_out):
    return [each for each in records("reuse/reworded") if is_held_out(each["source"]) == held_out]


def translations(held_out):
    return [each for each in records("reuse/translations") if is_held_out(each["id"]) == held_out]


def essays(held_out):
    every = records("reuse/paraplag-essays")
    return [each for each in every if is_held_out(each["id"]) == held_out]
