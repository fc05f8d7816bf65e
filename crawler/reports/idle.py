"""Why a crawl ended with pages left, or found nothing to do."""

from sqlalchemy import ColumnElement, Connection, exists, func, select

from base.times import spell_time
from crawler.frontier.membership import is_accepted
from crawler.manners.blocks import is_blocked
from crawler.outcomes import State
from database.tables.frontier import urls
from database.tables.runs import run_counts
from database.tables.sites import sites


def why_idle(connection: Connection, run: int, topic: int | None) -> str | None:
    def names(*conditions: ColumnElement[bool]) -> str:
        found = select(sites.c.name).where(accepted, *conditions).order_by(sites.c.name).limit(4)
        listed = connection.scalars(found).all()
        return ", ".join(listed[:3]) + (" and more" if len(listed) > 3 else "")

    accepted, blocked = is_accepted(sites.c.id, topic), is_blocked(sites.c.name)
    if not names():
        return "No site is accepted yet. Add one with `gont seeds add TOPIC URL`."
    notes = []
    if listed := names(blocked):
        notes.append(f"Blocked: {listed}.")
    left = sites.c.rank.is_not(None) & ~blocked
    postponed = (sites.c.skipped_through >= run) & sites.c.trouble.is_not(None)
    if listed := names(left, postponed):
        first = select(sites.c.trouble_detail).where(accepted, left, postponed)
        notes.append(f"Left to the next run: {listed}. {connection.scalar(first.limit(1))}")
    if listed := names(left, ~postponed):
        soonest = select(func.min(sites.c.next_at)).where(accepted, left, ~postponed)
        moment = spell_time(connection.execute(soonest).scalar_one())
        notes.append(f"Resting, until {moment} at the earliest: {listed}.")
    if not notes and not connection.scalar(select(exists().where(run_counts.c.run == run))):
        coming = select(urls.c.due_at).where(urls.c.due_at.is_not(None), urls.c.state == State.DONE)
        coming = coming.where(is_accepted(urls.c.site, topic)).order_by(urls.c.due_at).limit(1)
        due_at = connection.scalar(coming)
        notes.append("Nothing is due: every known page has been visited.")
        if due_at:
            notes.append(f"The next revisit is at {spell_time(due_at)}; --revisit does not wait.")
    return " ".join(notes) or None
