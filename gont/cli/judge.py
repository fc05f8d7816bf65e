"""What the crawler would decide about a text, and how a curator corrects that."""

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from base.errors import GontError
from gont.cli.common import (
    Data,
    Json,
    Paths,
    print_failure,
    print_json,
    print_result,
    print_table,
    say,
    settings_for,
    warn,
)

if TYPE_CHECKING:
    from quality.genre.retraining import Retraining
    from settings.load import Settings
    from settings.quality import Genre

app = typer.Typer()

_SCORES = {
    "corrections_followed": "Corrections followed",
    "unseen_corrections_followed": "Corrections followed without being taught them",
    "good_kept": "Public texts: wanted ones kept",
    "junk_dropped": "Public texts: unwanted ones dropped",
    "genre_right": "Public texts: genre right",
}


@app.command()
def judge(
    paths: Paths,
    topic: Annotated[
        str | None, typer.Option(help="Use this topic's genres, languages and keywords.")
    ] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Say what the crawler would decide about each document, and why."""
    from crawler.topics.corrections import base_policy
    from documents.model import Failure
    from gont.actions.judge import judge_paths

    settings = settings_for(data)
    if topic is None:
        policy = base_policy(settings)
    else:
        from crawler.topics.policy import topic_policy

        policy = topic_policy(settings, topic)
    counts: Counter[str] = Counter()
    for result in judge_paths(paths, policy, settings):
        if isinstance(result, Failure):
            counts["failed"] += 1
            print_failure(result, as_json)
            continue
        name, verdict = result
        score = None if verdict.topic_score is None else round(verdict.topic_score, 4)
        counts[action := "keep" if verdict.keep else "drop"] += 1
        traits = verdict.language, verdict.genre, None if score is None else f"topic {score:.2f}"
        line = f"{name}: {action} ({', '.join(filter(None, traits))}). {verdict.reason}: "
        record = {"name": name, **asdict(verdict), "keep": verdict.keep, "topic_score": score}
        del record["looks_good"]
        print_result(as_json, line + verdict.detail, record)
    if counts.total() > 1 and not as_json:
        say(f"Keep {counts['keep']}, drop {counts['drop']}, failed {counts['failed']}.")
    if counts["failed"]:
        raise typer.Exit(1)


@app.command()
def overrule(
    named: Annotated[
        list[str] | None, typer.Argument(metavar="[URL_OR_PATH]...", show_default=False)
    ] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Keep these from now on.")] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Drop these from now on.")] = False,
    genre: Annotated[
        str | None, typer.Option(help="Their true genre, for `retrain`. It implies the verdict.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Leave these to the judge again.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Overrule the verdict on pages or texts. Without arguments, list the overruled ones."""
    settings = settings_for(data)
    if not named and not (keep or drop or genre or undo):
        _list_corrections(settings, as_json)
        return
    if not named or keep + drop + undo > 1 or undo == bool(keep or drop or genre):
        raise GontError("bad_usage", "Name URLs or files, and say --keep, --drop or --undo.")
    true_genre = _genre(genre) if genre else None
    if not keep and not drop:
        keep = true_genre in settings.quality.genres
    if not _correct(settings, named, None if undo else keep, true_genre, as_json):
        raise typer.Exit(1)


@app.command()
def retrain(
    apply: Annotated[bool, typer.Option("--apply", help="Put the new model in effect.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Go back to the shipped model.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Teach the genre model the overruled verdicts, and score it. Only --apply changes anything."""
    from crawler.topics.corrections import base_policy, put_in_effect

    settings = settings_for(data)
    if undo and apply:
        raise GontError("bad_usage", "Give either --apply or --undo.")
    if undo:
        put_in_effect(settings, None)
        print_result(as_json, "The shipped genre model is in effect.", {"applied": False})
        return
    from gont.actions.judge import teaching_texts
    from quality.genre import retraining

    corrections, textless = teaching_texts(settings)
    for url in textless:
        warn(f"{url}: left out, as the index has no text for it. Crawl it, or overrule a copy.")
    result = retraining.retrain(corrections, base_policy(settings))
    if not as_json:
        _print_scores(result)
    if apply:
        put_in_effect(settings, result.model)
    record = {
        "corrections": result.corrections,
        "current": asdict(result.current),
        "retrained": asdict(result.retrained),
        "applied": apply,
    }
    advice = "Nothing has changed. `gont retrain --apply` puts this model in effect."
    print_result(as_json, "The retrained model is in effect." if apply else advice, record)


def _genre(typed: str) -> "Genre":
    from settings.quality import Genre

    try:
        return Genre(typed)
    except ValueError:
        message = f"{typed!r} is no genre. The genres are: {', '.join(Genre)}."
        raise GontError("bad_genre", message) from None


def _correct(
    settings: "Settings", named: list[str], keep: bool | None, genre: "Genre | None", as_json: bool
) -> bool:
    """Whether all went well. `keep` is None to undo."""
    from crawler.topics import corrections
    from documents.model import Failure
    from gont.actions.judge import subjects_of

    went_well = True
    for subject in subjects_of(named, settings):
        if not isinstance(subject, Failure):
            if keep is not None:
                corrections.overrule(settings, subject, keep, genre)
            elif not corrections.forget(settings, subject):
                subject = Failure(subject.name, "not_overruled", "No verdict on it is overruled.")
        if isinstance(subject, Failure):
            went_well = False
            print_failure(subject, as_json)
            continue
        state = {True: "kept", False: "dropped", None: "left to the judge"}[keep]
        record = {"name": subject.name, "keep": keep, "genre": genre}
        print_result(as_json, f"{subject.name}: {state} from now on", record)
    if keep is False and not as_json:
        warn("What is already indexed stays in reports until `gont withdraw` hides it.")
    return went_well


def _list_corrections(settings: "Settings", as_json: bool) -> None:
    from crawler.topics.corrections import stored_corrections

    rows = stored_corrections(settings)
    if as_json:
        for row in rows:
            print_json({"name": row.name, "keep": row.keep, "genre": row.genre})
    elif rows:
        lines = ((row.name, "keep" if row.keep else "drop", row.genre) for row in rows)
        print_table(("name", "verdict", "genre"), lines)
    else:
        say("No verdict is overruled.")


def _print_scores(result: "Retraining") -> None:
    scores = asdict(result.current), asdict(result.retrained)
    print_table(
        ("", "in effect", "retrained"),
        ((label, *(f"{score[key]:.1%}" for score in scores)) for key, label in _SCORES.items()),
        f"Corrections learnt from: {result.corrections}",
    )
