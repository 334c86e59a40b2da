"""Home Assistant's errors and log lines, turned into observations at the user's own nodes."""

import importlib
import logging
import re
from collections.abc import Awaitable, Callable, Collection, Iterator
from typing import Any

from hassay.base.wording import nearest, slip_of, some
from hassay.engine import logs, versions
from hassay.engine.loaded_config import LoadedConfig, has_platform, manifest
from hassay.engine.validation.faults import Fault
from hassay.engine.validation.located import MENTION
from hassay.ha.domains import ENTITY_DOMAINS
from hassay.logic.routines import Routine
from hassay.protocol import Observation, Observed
from hassay.source.nodes import Kind, Node
from hassay.source.placeholder_secrets import OTHER_GUESSES

Attempt = Callable[[], Awaitable[list[Fault]]]

_ONLY_ON_THE_HOST = re.compile(
    r"not a (directory|file)|not readable|No device at|path does not exist", re.I
)
_COMMON = ENTITY_DOMAINS | {
    *("command_line", "default_config", "frontend", "history_stats", "homeassistant", "homekit"),
    *("influxdb", "logger", "mqtt", "recorder", "rest_command", "shell_command", "statistics"),
    *("template", "utility_meter", "numeric_state", "state", "time_pattern", "webhook", "device"),
}


class Verdicts:
    def __init__(self, loaded: LoadedConfig) -> None:
        self._loaded = loaded
        self._problems: dict[tuple[int, str], Observation] = {}
        self.skipped: list[list[str]] = []
        # Problems, failures and guesses so far: what only judging afresh would bring back.
        self.incidents = 0
        self.invalid_parts: set[Node] = set()
        self.routine: Routine | None = None  # the one being judged
        self._guesses: dict[Node, Iterator[Any]] = {}

    def observed(self) -> Observed:
        by_reason: dict[str, set[str]] = {}
        for what, why in self.skipped:
            by_reason.setdefault(why, set()).add(what)
        skipped = [(some(sorted(names), 12), why) for why, names in by_reason.items()]
        return Observed(problems=list(self._problems.values()), skipped=skipped)

    def report(self, rule: str, node: Node, message: str, hint: str | None, **more: Any) -> None:
        seen = Observation(rule=rule, node=node.number, message=message, hint=hint, **more)  # type: ignore[typeddict-item]
        seen = self._problems.setdefault((node.number, message), seen)
        self.incidents += 1
        if self.routine:
            seen.setdefault("seen_in", []).append(self.routine.heading.number)

    def skip(self, what: str, why: str) -> None:
        self.skipped.append([what, why])

    def skip_for(self, error: BaseException, what: str, why: str) -> None:
        """For an exception that is neither a verdict on the home nor reason to stop."""
        self.incidents += 1
        self.skip(what, f"{why} ({type(error).__name__}: {_tidy(str(error))})")

    def is_unknown(self, domain: str) -> bool:
        """Whether a name that is not built in is a mistake, rather than a custom integration."""
        if self._loaded.is_built_in(domain):
            return False
        if self._loaded.is_custom(domain):
            self.skip(domain, "custom integrations are not validated")
            return False
        is_malformed = not re.fullmatch(r"[a-z0-9_]+", domain)
        if self._loaded.live_components or is_malformed or slip_of(domain, _COMMON):
            return True
        self.skip(domain, "not built in; taken for a custom integration, as there is no snapshot")
        return False

    def can_import(self, domain: str, platform: str = "") -> bool:
        try:
            importlib.import_module(f"homeassistant.components.{domain}.{platform}".rstrip("."))
        except Exception as error:
            self.skip_for(error, domain, "not validated, because it cannot be imported here")
            return False
        return True

    def cannot_judge(self, domain: str, platform: str) -> bool:
        """Whether a trigger, condition or device automation must be let through unjudged."""
        if not self._loaded.is_built_in(domain):
            return not self.is_unknown(domain)
        if not has_platform(domain, platform):
            return False
        # Only a running integration knows which buttons a device has.
        return platform.startswith("device_") or not self.can_import(domain, platform)

    async def judge(self, attempt: Attempt, domain: str, scope: Node) -> list[Fault]:
        """Runs one validation, reports what it raises or logs, and gives the faults."""
        while True:
            with logs.captured() as records:
                faults = await attempt()
            retried = [self._guess_again(f.node) for f in faults if not f.is_unknown_key]
            if not any(retried):
                break
        for record in records:
            self._report_log(record, domain, scope)
        for fault in faults:
            self.report_fault("invalid-config", fault, domain)
        return faults

    def report_fault(self, rule: str, fault: Fault, about: str, keys: Collection[str] = ()) -> None:
        node, error = fault.node, fault.error
        name = str(fault.path[-1]) if fault.path else ""
        text = _tidy(getattr(error, "error_message", None) or str(error) or type(error).__name__)
        hint, cause = _documentation(about), node
        more: dict[str, Any] = {}
        if isinstance(error, ImportError):
            self.skip_for(error, about, "not validated, because it cannot be imported here")
            return
        if fault.is_unknown_key:
            meant = fault.meant or next(iter(versions.suggested_keys(error)), nearest(name, keys))
            hint = f"did you mean {meant}?" if meant else f"remove it; {hint}"
            node = cause = fault.key
            text = f"'{name}' is not a valid key here"
            if rule == "invalid-action-data" and len(fault.path) == 1 and not slip_of(name, keys):
                more["addable"] = [about, name]
        elif _ONLY_ON_THE_HOST.search(text):
            self.skip(f"the files and folders that {about} names", "they are on the live host")
            return
        elif node.kind is Kind.MADE_UP:
            self.skip(f"!secret {node.secret}", "no value of the right type could be made up")
            return
        elif any(part.kind is Kind.BROKEN for part in (node, *node.children())):
            return  # what is missing did not load, and tier 0 says why
        elif fault.is_missing_key:
            text, hint = f"the required key '{name}' is missing", f"add it; {hint}"
            more["subject"] = name
        elif not fault.path:
            node = _quoted_in(text, node) or node
        elif not name.isdigit():
            text = f"{name}: {text}"
        self.report(rule, node, f"{about}: {text}", hint, explained_by=[cause.number], **more)

    def _guess_again(self, node: Node) -> bool:
        """Gives a made-up secret its next value, if any is left to try."""
        if node.kind is not Kind.MADE_UP:
            return False
        for guess in self._guesses.setdefault(node, iter(OTHER_GUESSES)):
            node.value = guess
            self.incidents += 1
            return True
        return False

    def _report_log(self, record: logging.LogRecord, domain: str, scope: Node) -> None:
        text = record.getMessage()
        if mention := MENTION.search(text):
            scope = self._loaded.nodes[int(mention[1])]
        if option := re.match(r"The '([^']+)' option", text):
            holders = (node for top in self._scopes(scope, domain) for node in top.walk())
            scope = next((node.key(option[1]) for node in holders if option[1] in node), scope)
        is_removed = record.levelno >= logging.ERROR and re.search("removed|not support", text)
        rule = "invalid-config" if record.levelno >= logging.ERROR else "deprecated-option"
        rule = "removed-option" if is_removed else rule
        self.report(rule, scope, f"{domain}: {_tidy(text)}", _documentation(domain))

    def _scopes(self, scope: Node, domain: str) -> list[Node]:
        return [scope, *self._loaded.configuration.bodies(domain)]


def _tidy(text: str) -> str:
    text = MENTION.sub("", text).split(", please check the docs")[0]
    return " ".join(re.sub(r"\s*@ data\[.*", "", text).split())


def _quoted_in(text: str, top: Node) -> Node | None:
    """An error with no path often quotes the value at fault."""
    quoted = set(re.findall(r"""['"]([^'"]+)['"]""", text))
    return next((node for node in top.walk() if node.text in quoted), None)


def _documentation(about: str) -> str:
    page = (manifest(about.partition(".")[0]) or {}).get("documentation")
    return f"see {page}" if page else "see Home Assistant's documentation"
