"""The deploy of Home Assistant's own files."""

import posixpath
import time
from collections.abc import Iterator
from functools import cached_property

from hassay.base.errors import CannotRun
from hassay.base.wording import some
from hassay.deploy.checkout.payload import BY_CONVENTION, Payload, is_protected
from hassay.deploy.checkout.staging import Stage
from hassay.deploy.configuration.activation import Activation, plan_activation
from hassay.deploy.configuration.instance import Instance
from hassay.deploy.file_plan import FilePlan
from hassay.deploy.session import Session, Stopped
from hassay.deploy.target.folder import Swap
from hassay.deploy.target.records import About
from hassay.live.web import Unreachable
from hassay.project.project import Project

NOT_ACTIVATED = "Restart Home Assistant yourself; with deploy.restart_command set, hassay would"


class ConfigurationDeployment:
    def __init__(
        self, session: Session, stage: Stage, payload: Payload, *, may_write: bool, wait: int | None
    ) -> None:
        """`wait` is the time to give runs that are under way, or None to cut them short."""
        self._session, self._stage, self._payload, self._wait = session, stage, payload, wait
        self._require_whole_checkout()
        self.target = session.target("ha")
        self._status = session.settled(self.target, may_write=may_write)
        self._folders = payload.included_folders()
        self._plan = FilePlan(
            self.target,
            session.repository,
            payload.files,
            payload.name_of,
            strays=set(filter(self._is_stray, self.target.yaml_files(sorted(self._folders)))),
            is_excluded=payload.is_excluded,
        )
        self.edits = self._plan.edits
        self._activation = self._plan_activation()

    @cached_property
    def old(self) -> Project | None:
        """What is live, where it differs and loads."""
        return self._stage.as_it_was(self._plan.live) if self._plan.live else None

    def __bool__(self) -> bool:
        return bool(self._plan or self._activation)

    def describe(self) -> Iterator[str]:
        yield f"Configuration, to {self.target}:"
        yield from (f"  {line}" for line in self._plan.describe())
        yield f"  then {self._activation}" if self else "  nothing to change"
        if untracked := list(filter(self._would_be_sent, self._session.repository.untracked())):
            yield f"  not sent, since git does not track it: {some(untracked, 20)}"

    def try_out(self) -> None:
        home = None if self._session.trouble else self._session.home
        if home and "http" in self._activation.domains and home.ignores_http_yaml():
            raise Stopped(
                "The change to `http:` would have no effect: this Home Assistant ignores that "
                "YAML. Make it under Settings > System > Network, and remove `http:` from the "
                "configuration. Nothing was sent."
            )

    def apply(self) -> None:
        if not self:
            self._plan.record_only()
            return
        activation, instance = self._activation, Instance(self._session, self.target, self._status)
        instance.note_how_it_stands()
        about = About(
            batch=self._stage.batch,
            time=time.time(),
            reloads=activation.reloads,
            restarts=bool(activation.restart_for),
        )
        with self.target.swapped(self._plan.changes(), about.encoded()) as swap:
            self._session.say("The new files are in place")
            try:
                is_active = self._bring_into_use(swap, instance)
            except (Stopped, CannotRun) as error:
                self._session.say(str(error))
                if self._session.trouble and swap.is_activating and isinstance(error, Unreachable):
                    # It did not run with the old files either, and these passed the gate.
                    swap.keep(is_activated=True)
                    raise Stopped("The new files stay, but the repair is not verified") from None
                raise Stopped(self._undo(swap, instance)) from None
            except KeyboardInterrupt:
                raise Stopped(f"Interrupted. {self._undo(swap, instance)}") from None
            swap.keep(is_activated=is_active)
            self.target.release(is_activated=is_active)
        if not is_active:
            raise Stopped(f"The files are deployed, but not in use. {NOT_ACTIVATED}")

    def _bring_into_use(self, swap: Swap, instance: Instance) -> bool:
        instance.check(self._activation.custom)
        if self._activation:
            if self._wait is not None:
                instance.wait_for_runs(self._activation, self._wait)
            swap.begin_activation()
        if not instance.activate(self._activation):
            if self._session.trouble:
                return False
            raise Stopped("Home Assistant stopped answering")
        instance.verify(self._activation, self._stage.project.inventory)
        if self._activation.custom:
            instance.check()
        return True

    def _undo(self, swap: Swap, instance: Instance) -> str:
        if note := swap.undo():
            self._session.say(note)
        outcome, is_active = "The previous files are back", False
        if swap.is_activating:
            self._session.say(outcome)
            try:
                if is_active := instance.activate(self._activation):
                    instance.wait_until_running()
                outcome = "Rolled back" if is_active else f"{outcome}. {NOT_ACTIVATED}"
            except (Stopped, CannotRun) as error:
                outcome = f"{outcome}, but are not in use: {error}"
        elif self._activation.rereads_dashboards:  # a browser may have asked for the new ones
            try:
                instance.reread_dashboards()
            except CannotRun as error:
                outcome = f"{outcome}, but YAML dashboards may need a refresh: {error}"
        self.target.release(is_activated=is_active)
        return outcome

    def _path_of(self, name: str) -> str:
        return posixpath.relpath(name, self._session.settings.paths.config)

    def _require_whole_checkout(self) -> None:
        """What a checkout lacks would be removed from the target."""
        for name in self._session.repository.not_checked_out():
            path = self._path_of(name)
            if not path.startswith("../") and not self._payload.is_excluded(path):
                raise CannotRun(
                    f"{name}: git tracks it, and this checkout lacks it. Check it out (for a "
                    "submodule, `git submodule update --init`), or list it in deploy.exclude"
                )

    def _would_be_sent(self, name: str) -> bool:
        path = self._path_of(name)
        is_included = path.endswith(".yaml") and any(
            path.startswith(f"{folder}/") for folder in self._folders
        )
        is_wanted = is_included or path.partition("/")[0] in BY_CONVENTION
        return is_wanted and not (is_protected(path) or self._payload.is_excluded(path))

    def _is_stray(self, path: str) -> bool:
        """A file that git ignores, or that hassay.toml excludes, is the target's on purpose."""
        payload = self._payload
        is_hidden = any(step.startswith(".") for step in path.split(posixpath.sep))
        if path in payload.files or is_hidden or is_protected(path) or payload.is_excluded(path):
            return False
        return not self._session.repository.ignores(payload.name_of(path))

    def _plan_activation(self) -> Activation:
        if self._session.trouble:
            return Activation(restart_for=["the repair"])
        activation = Activation()
        if self._plan.live:
            old = self.old
            activation = plan_activation(old, self._stage.project, self._payload, self._plan.live)
        if self._begins_www():
            activation.restart_for.append("www, which is served only if it is there at the start")
        if "unactivated" in self._status:
            activation.restart_for.append("files that an earlier deploy left unloaded")
        return activation

    def _begins_www(self) -> bool:
        if not any(
            path.startswith("www/") for path in self._plan.live.keys() & self._payload.files
        ):
            return False
        home = self._session.home
        return not self.target.has("www") or bool(home and not home.serves_www())
