"""The deploy of storage-mode dashboards, each saved whole through the WebSocket API."""

import json
import time
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from hassay.base.errors import CannotRun
from hassay.dashboards.lovelace.loading import file_text
from hassay.deploy.checkout.payload import Payload
from hassay.deploy.checkout.staging import Stage
from hassay.deploy.edits.edit import LiveEdit
from hassay.deploy.session import Session, Stopped
from hassay.deploy.target import records
from hassay.deploy.target.folder import checksum
from hassay.deploy.target.records import RECORD, About, DashboardRecord, Record
from hassay.live.dashboards import LARGEST, Config, Dashboards
from hassay.live.home import LiveHome, size_as_sent
from hassay.live.web import json_or_none
from hassay.project.project import Project
from hassay.project.settings import SETTINGS_FILE, matching

_LIST = ".storage/lovelace_dashboards"
_STORED_WITHIN_SECONDS = 40
_POLL_SECONDS = 0.5


def dashboard_files(project: Project, payload: Payload) -> dict[str, str]:
    """The name of each storage-mode dashboard's file, by its URL path."""
    patterns, chosen = project.settings.paths.lovelace, project.settings.deploy.dashboards
    found = {project.sources.name(p) for each in patterns for p in matching(project.root, each)}
    found -= {payload.name_of(path) for path, by in payload.named_by.items() if "lovelace" in by}
    for name in chosen.keys() - found:
        raise CannotRun(f"{SETTINGS_FILE}: deploy.dashboards: {name} is not in paths.lovelace")
    files: dict[str, str] = {}
    for name in sorted(found):
        url_path = project.settings.dashboard_path(name)
        if files.setdefault(url_path, name) != name:
            raise CannotRun(
                f"{files[url_path]} and {name} would both go to /{url_path}; "
                f"give each its own place under [deploy.dashboards] in {SETTINGS_FILE}"
            )
    return files


def fingerprint(config: Config | None) -> str | None:
    return None if config is None else checksum(json.dumps(config, sort_keys=True).encode())


class LovelaceDeployment:
    def __init__(
        self, session: Session, stage: Stage, home: LiveHome, files: Mapping[str, str]
    ) -> None:
        self._session, self._batch, self._files = session, stage.batch, files
        self.target, self._dashboards = session.target("lovelace"), Dashboards(home)
        self._ours = {url: _config_of(stage.project, name) for url, name in files.items()}
        self._live = self._dashboards.read(files)
        self._changed = [url for url in files if self._ours[url] != self._live[url]]
        record = records.load(self.target, RECORD, DashboardRecord) or DashboardRecord()
        self._before = Record(revision=record.revision, checksums=record.checksums)
        if not record.is_finished:  # those that it did not reach are as they were
            for url, config in record.replaced.items():
                if url in files and config == self._live[url]:
                    self._before.checksums[url] = fingerprint(config) or ""
        self._record = record
        self.edits = [edit for url in self._changed if (edit := self._edit(url))]

    def __bool__(self) -> bool:
        return bool(self._changed)

    def describe(self) -> Iterator[str]:
        yield "Dashboards:"
        for url in self._changed:
            verb = "change" if self._dashboards.exists(url) else "create"
            yield f"  {verb} /{url}, from {self._files[url]}"
        for url in sorted(self._before.checksums.keys() - self._files.keys()):
            yield f"  leave /{url}, which no file is for any more"
        if not self:
            yield "  nothing to change"

    def try_out(self) -> None:
        for url in self._changed:
            if (size := size_as_sent(self._ours[url])) > LARGEST:
                raise CannotRun(
                    f"{self._files[url]}: this dashboard is {size / 2**20:.1f} MiB, and Home "
                    "Assistant accepts under 4 MiB; split it, or move its pictures to www"
                )

    def apply(self) -> None:
        sums = {url: fingerprint(config) or "" for url, config in self._ours.items()}
        now = {"revision": self._session.repository.revision, "checksums": sums}
        if not self:
            if sums != self._record.checksums or not self._record.is_finished:
                self._write(self._record.model_copy(update={**now, "is_finished": True}))
            return
        if self._dashboards.read(self._files) != self._live:
            raise Stopped("A dashboard was edited just now, so none was sent; deploy again")
        record = DashboardRecord(
            about=About(batch=self._batch, time=time.time()),
            before=self._before,
            replaced={url: self._live[url] for url in self._changed},
            created=[url for url in self._changed if not self._dashboards.exists(url)],
            is_finished=False,
        ).model_copy(update=now)
        self._write(record)
        try:
            for url in self._changed:
                self._dashboards.save(url, self._ours[url])
                self._session.say(f"Saved /{url}")
        except CannotRun as error:
            self._session.say(str(error))
            put_back(self._dashboards, record)
            self._write(self._record)
            raise Stopped("The previous dashboards are back") from None
        self._wait_until_stored(record.created)
        self._write(record.model_copy(update={"is_finished": True}))

    def _wait_until_stored(self, created: list[str]) -> None:
        """Home Assistant writes its list ten seconds later. A crash until then loses a new one."""
        if created:
            self._session.say("Waiting for Home Assistant to write its list of dashboards")
        deadline = time.monotonic() + _STORED_WITHIN_SECONDS
        try:
            while created and not self._stored_urls().issuperset(created):
                if time.monotonic() > deadline:
                    raise CannotRun(f"{self.target}: {_LIST} lacks /{created[0]}")
                time.sleep(_POLL_SECONDS)
        except CannotRun as error:
            self._session.say(f"skipped: whether the new dashboards are on disk: {error}")

    def _stored_urls(self) -> set[str]:
        stored = json_or_none(self.target.fetch([_LIST])[_LIST] or b"") or {}
        return {item["url_path"] for item in stored.get("data", {}).get("items", ())}

    def _write(self, record: DashboardRecord) -> None:
        self.target.write_state(RECORD, record.encoded())

    def _edit(self, url: str) -> LiveEdit | None:
        name, live, known = self._files[url], self._live[url], self._before.checksums.get(url)
        if fingerprint(live) == (known or None) or (not known and _is_blank(live)):
            return None
        repository, since = self._session.repository, self._before.revision
        candidates = (self._ours[url], _parsed(name, repository.content(since, name)))
        deployed = next((each for each in candidates if each and fingerprint(each) == known), None)
        texts = (_as_text(name, side) for side in (self._ours[url], live, deployed))
        edit = LiveEdit(name, next(texts), next(texts), next(texts), bool(known))
        is_taken_in = edit.is_taken_in(repository, since, lambda c: _parsed(name, c) == live)
        return None if is_taken_in else edit


def put_back(dashboards: Dashboards, record: DashboardRecord) -> None:
    for url, live in dashboards.read(record.replaced).items():
        if url in record.created:
            dashboards.remove(url)
        elif live != record.replaced[url]:
            dashboards.save(url, record.replaced[url])


def _config_of(project: Project, name: str) -> Config:
    node = next((top for top in project.dashboards if top.location.file == name), None)
    if node is None or not node.is_mapping:
        raise CannotRun(f"{name}: this is not a dashboard that can be saved")
    if any(child.secret for child in node.walk()):
        raise CannotRun(f"{name}: a storage-mode dashboard cannot use !secret or !env_var")
    config: Config = json.loads(json.dumps(node.plain(), default=str))
    return config


def _is_blank(config: Config | None) -> bool:
    return config is None or config in ({}, {"views": []})


def _parsed(name: str, content: bytes | None) -> Any:
    try:
        data = (json.loads if name.endswith(".json") else yaml.safe_load)(content or b"null")
    except (ValueError, yaml.YAMLError):
        return None
    is_wrapped = isinstance(data, dict) and isinstance(data.get("data"), dict)
    return data["data"].get("config") if is_wrapped else data


def _as_text(name: str, config: Config | None) -> bytes | None:
    return None if config is None else file_text(name, config).encode()
