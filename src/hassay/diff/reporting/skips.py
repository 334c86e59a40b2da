"""What a search could not tell. Only what is not listed here may be called the same."""

from collections.abc import Iterator

from hassay.diff.changes.subjects import Changes, Subject
from hassay.diff.reporting.wording import titled
from hassay.diff.search.evidence import Gap, has_other_settings
from hassay.diff.search.search import Search
from hassay.logic.steps import FireEvent
from hassay.source.problems import Skip

_NOT_RUN = "the engine runs only automations, scripts and what is computed; see `hassay check`"
_NOUNS = {"action": "step"}
_LACKS = {
    "unreached": "no situation reached its {}",
    "never true": "no situation met its {}",
    "never false": "no situation failed its {}",
    "no effect": "no situation showed what comes of its {}",
}


def not_run(changes: Changes) -> Iterator[Skip]:
    """The changes that no situation could show."""
    old, new = (version.project.pinned for version in changes.versions)
    if old and new and old != new:
        yield Skip(
            f"the change from Home Assistant {old} to {new}",
            f"both versions run on {changes.head.project.ha_version}; "
            f"see `hassay upgrade --ha-version {old} --to {new}`",
        )
    yield from (Skip(f"the change to {name}", _NOT_RUN) for name in changes.others())
    yield from changes.head.project.sources.withheld.values()


def not_shown(search: Search) -> Iterator[Skip]:
    head = search.changes.head
    for subject in search.tallies:
        routine = subject.routines.get(head)
        node = head.entities.get(subject.entity) if subject.entity else routine and routine.heading
        what = f'"{subject.name}"' + (f" at {node.location}" if node else "")
        yield from (Skip(what, why) for why in _doubts(search, subject))
    for error, _, _ in search.new_errors:
        if error.cause == "made up":
            why = f"it raised, perhaps only on a value that hassay made up: {error.reason}"
            yield Skip(f"{titled(error.owner)} at {error.node.location}", why)


def alike(search: Search) -> Iterator[str]:
    """What reads as a rewording, and did the same wherever its edited parts were tried."""
    doubted = {subject for _, subject, _ in search.new_errors}
    for subject, tally in search.tallies.items():
        is_quiet = subject.is_edited and not tally.differs and subject not in doubted
        if is_quiet and not (search.callers_differ(subject) or _doubts(search, subject)):
            yield subject.name


def _doubts(search: Search, subject: Subject) -> list[str]:
    tally = search.tallies[subject]
    if not tally.situations:
        return [f"no situation could be run: {tally.obstacle or 'nothing sets it off'}"]
    # Home Assistant keeps no trace of an entity's steps.
    gaps = [] if subject.entity else list(search.evidence.untried(subject, tally))
    if gaps or tally.differs or search.callers_differ(subject):
        return list(map(_worded, gaps))
    return [why] if (why := _doubt_of_sameness(search, subject)) else []


def _doubt_of_sameness(search: Search, subject: Subject) -> str | None:
    tally, edits = search.tallies[subject], (site for hunk in subject.hunks for site in hunk)
    if subject.entity and any(site.part.role == "action" for site in edits):
        return "its changed steps may not have been reached"
    if not tally.has_acted:
        return f"no situation {'gave it a state' if subject.entity else 'made it call anything'}"
    if any(isinstance(site.part, FireEvent) for site in subject.edits):
        return "an event that it fires has changed, which only a listener would show"
    if tally.has_parted:
        return "the two versions take different steps, but no situation showed that in a call"
    if gap := next(search.evidence.without_effect(subject), None):
        return _worded(gap)
    if has_other_settings(subject):
        what = "definition" if subject.entity else "settings"
        return f"no situation showed what comes of its changed {what}"
    if subject.entity and len(tally.readings) < 2:
        return "every situation gave it the same state"
    return None


def _worded(gap: Gap) -> str:
    part = gap.site.part
    noun = f"{'removed' if gap.is_removed else 'changed'} {_NOUNS.get(part.role, part.role)}"
    return _LACKS[gap.lack].format(f"{noun} at {part.node.location}")
