"""`hassay replay`, without the command line."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from hassay.base.errors import CannotRun
from hassay.base.wording import count, lasting, some
from hassay.client.engines import Engines
from hassay.diff.calls import Group, SideCall, grouped
from hassay.diff.changes.counterparts import counterparts
from hassay.findings.filters import filter_findings
from hassay.privacy.masking import mask, mask_report, mask_yaml
from hassay.project.project import Project
from hassay.replay import regressions
from hassay.replay.fidelity import Request, listed
from hassay.replay.history.sources import Source, open_history
from hassay.replay.playback import Playback, play_all
from hassay.replay.saving import as_test
from hassay.replay.side import Side
from hassay.report.model import Difference, Effect, Report
from hassay.rules.registry import all_rules
from hassay.source.problems import Skip
from hassay.trials.trial import save_test

_MOST_SAVED = 10  # each plays the history again
NO_CONTEXTS = (
    "This history does not say who made a change. One counts as an automation's doing if the base "
    "had brought that entity to the same state within two minutes before; any other is an input"
)


@dataclass(frozen=True)
class Options:
    source: Source
    sides: str  # which two versions these are, in words
    feed_all: bool = False
    fail_on_difference: bool = False
    tests_to: Path | None = None
    tests_of: str = ""


def replay(old: Project, new: Project, options: Options) -> Report:
    new.require_loaded()
    rules = all_rules(new.root, new.settings)
    with (
        open_history(options.source) as history,
        Engines(old) as old_engines,
        Engines(new) as new_engines,
    ):
        old_engines.warm_up()
        new_engines.warm_up()
        base, head = Side("base", old_engines), Side("head", new_engines)
        base.counterparts = head.counterparts = counterparts(old.routines, new.routines)
        if not any(base.takes(name) or head.takes(name) for name in history.entity_ids):
            raise CannotRun(
                f"{history.name}: nothing to replay: none of its entities is a device or helper "
                f"of this home ({some(sorted(history.entity_ids), 3)})"
            )
        noticed = list(regressions.at_start_up(base, head))
        playback = play_all(base, head, history, options.feed_all)
        left = playback.calls.left
        groups = grouped(left(False), left(True), history.end + 1, base.counterparts)
        noticed += regressions.new_errors(base, head)
        if not (groups or noticed or playback.has_stirred):
            raise CannotRun(
                f"{history.name}: nothing to replay: no entity that the home reads changes in it"
            )
        report = _report(playback, groups, options)
        report.pages = {rule.id: rule.page for rule in rules.values()}
        report.findings, _ = filter_findings(
            new, [(rules[name], problem) for name, problem in noticed]
        )
        if options.tests_to:
            report.summary += _save(playback, groups, options.tests_to, options.tests_of)
    if groups and options.fail_on_difference:
        report.shortfalls.append("The two versions behave differently")
    return mask_report(report)


def _report(playback: Playback, groups: list[Group], options: Options) -> Report:
    base, head, history = playback.base, playback.head, playback.history
    zone = ZoneInfo(head.project.time_zone or "UTC")
    report = Report(period=(_local(history.start, zone), _local(history.end, zone)))
    report.effects = [_effect(playback, group, zone) for group in groups]
    if regressions.are_the_same(base.project, head.project):
        why = "the two versions are the same; --base names an earlier revision"
        report.skipped.append(Skip("the comparison", why))
    differing = {group.routine for group in groups}
    report.skipped += regressions.unexercised(base, head, playback.covered, differing)
    read = (name for side in (base, head) for name in side.reads() or () if side.takes(name))
    if absent := sorted(set(read) - history.entity_ids):
        why = "not in the history, and so unchanged throughout"
        report.skipped.append(Skip(some(absent), why))
    report.skipped += playback.remotes.skips()
    if history.doubt:
        report.skipped.append(Skip("the days before the backup", history.doubt))
    report.summary.append(
        f"Replayed {lasting(history.end - history.start)} of history, "
        f"{count(playback.fed, 'input')}, on {options.sides}: "
        f"{count(playback.same, 'call')} the same"
    )
    if deleted := regressions.deleted_to_no_effect(base, differing):
        report.summary.append(f"Deleted, with no call lost: {some(deleted, 10)}")
    if not history.has_contexts:
        report.summary.append(f"{NO_CONTEXTS} ({count(playback.echoes, 'change')} set aside)")
    if playback.fidelity.counts["recorded"]:
        report.fidelity = dict(playback.fidelity.counts)
        report.not_reproduced = [
            _missed(base, calls, zone) for calls in playback.fidelity.not_reproduced().values()
        ]
        report.summary += [playback.fidelity.sentence, *listed(report.not_reproduced)]
    else:
        report.skipped.append(Skip("fidelity", "the history holds no call of an automation"))
    return report


def _missed(base: Side, calls: list[Request], zone: tzinfo) -> Effect:
    """Without their data, which the live home made from secrets that are not known here."""
    source = calls[0].source
    routine = next((r for r in base.project.routines if base.wiring.entity_of(r) == source), None)
    return Effect(
        routine.name if routine else source,
        str(routine.heading.location) if routine else "",
        f"{count(len(calls), 'recorded call')} not reproduced",
        [
            Difference(_local(c.time, zone), "base", c.action, [*c.entity_id], source, {})
            for c in calls
        ],
    )


def _effect(playback: Playback, group: Group, zone: tzinfo) -> Effect:
    def difference(made: SideCall) -> Difference:
        side = playback.base if made.side == "base" else playback.head
        source = side.wiring.entity_of(made.routine) if made.routine else None
        call, time = made.call, _local(made.timestamp, zone)
        return Difference(time, made.side, call["action"], call["entity_id"], source, call["data"])

    routine, kept = group.routine, playback.head.project.routines
    name = routine.name if routine else "Outside any automation"
    place = str(routine.heading.location) if routine and routine in kept else ""
    is_deleted = routine and routine not in kept
    sentence = f"it was deleted, and {group.sentence}" if is_deleted else group.sentence
    changes = len(group.calls) - len(group.moved) - len(group.altered)
    return Effect(name, place, sentence, list(map(difference, group.calls)), count=changes)


def _local(timestamp: float, zone: tzinfo) -> str:
    return datetime.fromtimestamp(timestamp + 0.001, zone).isoformat(timespec="seconds")


def _save(playback: Playback, groups: list[Group], folder: Path, of: str) -> Iterator[str]:
    """One test for each kind of difference, from the first of its calls that will make one."""

    def is_meant(made: SideCall) -> bool:
        text = f"{made.routine.name if made.routine else ''} {made.target}"
        return of.casefold() in text.casefold()

    kinds = [calls for group in groups if (calls := list(filter(is_meant, group.calls)))]
    if not kinds:
        yield f"Wrote no test: there is no difference{f' that matches {of}' if of else ''}"
    for calls in kinds[:_MOST_SAVED]:
        paths = (_saved(playback, made, folder) for made in calls[:3])
        if path := next(filter(None, paths), None):
            yield f"Wrote {path}, which passes now and fails on the base"
        else:
            why = "the difference needs something private, or over a day of its own inputs"
            yield f"Wrote no test for {_name(calls[0])}: {why}"
    if rest := len(kinds[_MOST_SAVED:]):
        yield f"{count(rest, 'more difference')} can be saved with -k"


def _saved(playback: Playback, made: SideCall, folder: Path) -> Path | None:
    if not (test := as_test(playback, made)):
        return None
    action = made.call["action"]
    claim = f"calls {action}" if made.side == "head" else f"has changed its {action}"
    text = test.as_yaml(f"{_name(made)} {claim}")
    is_whole = mask_yaml(text) == text  # masked, it would be another test
    return save_test(folder, _name(made), text) if is_whole else None


def _name(made: SideCall) -> str:
    return mask(made.routine.name if made.routine else made.call["action"])
