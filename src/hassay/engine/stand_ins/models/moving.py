"""Covers, valves, locks and alarm panels, which pass through an in-between state."""

from collections.abc import Collection
from typing import Any

from hassay.engine.stand_ins.device import Device
from hassay.engine.stand_ins.model import Model, attribute, number, state_is
from hassay.engine.stand_ins.motion import Drive, Movement

_STRIDE = 10  # percent of the way, between two reports of a position
_TILT = "current_tilt_position"


class _Moving(Model):
    """A movement outlives this entity at a restart, so it keeps all that it knows in the device."""

    def __init__(self, device: Device) -> None:
        super().__init__(device)
        self.drive = device.drive = device.drive or Drive()

    def attach(self) -> None:
        super().attach()
        self.drive.attach(self.hass)

    def report(self, state: str | None, **attributes: Any) -> None:
        self.device.report(state, self.drive.context, attributes)


def _heads_for(goal: Any) -> Any:
    async def command(model: Any, *arguments: Any, **options: Any) -> None:
        model.drive.command(goal, model.movement(goal), model._context)

    return command


class _Opening(_Moving):
    is_opening = state_is("opening")
    is_closing = state_is("closing")
    position = number("current_position")
    state: Any
    open, close, stop = _heads_for(100), _heads_for(0), _heads_for("stop")

    @property
    def is_closed(self) -> bool | None:
        if self.is_opening or self.is_closing:
            return bool(self.position == 0)
        return {"closed": True, "open": False}.get(self.device.state)

    @property
    def has_position(self) -> bool:
        can_set = self.supported_features & self.features.SET_POSITION
        return self.position is not None or bool(can_set)

    def reconcile(self, before: str, given: Collection[str]) -> None:
        is_shown = self.position is not None or (self.knows_features and self.has_position)
        if is_shown and "current_position" not in given:
            is_new = self.device.state != before or self.position is None
            if is_new and self.device.state == "closed":
                self.device.attributes["current_position"] = 0
            elif is_new and self.device.state == "open" and not self.position:
                self.device.attributes["current_position"] = 100
        _ = self.state  # reading it is how the entity class learns which way `toggle` goes

    def implied_state(self, given: Collection[str]) -> str | None:
        is_moving = self.is_opening or self.is_closing
        if "current_position" not in given or self.position is None or is_moving:
            return None
        return "open" if self.position else "closed"

    async def go_to(self, position: int, **options: Any) -> None:
        self.drive.command(position, self.movement(position), self._context)

    def movement(self, goal: Any) -> Movement:
        drive, before = self.drive, self.device.state
        here = self._start_of(goal)
        if goal == "stop" or goal == here:
            if before in ("opening", "closing") or (goal == here and before != _at_rest(here)):
                self._report_at(_at_rest(here), here)
            return
        moving, sign = ("opening", 1) if goal > here else ("closing", -1)
        self._report_at(moving, here if before in ("opening", "closing") else None)
        start, began, travel = here, drive.now, drive.travel
        try:
            while here != goal:
                step = min(_STRIDE, abs(goal - here)) if travel else abs(goal - here)
                # From the start, so that rounding to the clock's microseconds does not add up.
                yield max(0, began + (abs(here - start) + step) * travel / 100 - drive.now)
                if drive.is_jammed:
                    break
                here = goal if step == abs(goal - here) else here + sign * step
                if here != goal and self.has_position:
                    self._report_at(moving, here)
        except GeneratorExit:
            if travel and not drive.is_jammed:
                here = min(100, max(0, start + sign * (drive.now - began) * 100 / travel))
            drive.position = here
            raise
        if here == start and before not in ("opening", "closing"):
            self.report(before)
        else:
            self._report_at(_at_rest(here), here)

    def _start_of(self, goal: Any) -> float:
        """From an unknown position, it has the whole way to go."""
        if self.drive.position is not None:
            return self.drive.position
        if self.position is not None:
            return float(self.position)
        far_end = 100 if goal == 0 else 0
        return {"closed": 0, "open": 100}.get(self.device.state, far_end)

    def _report_at(self, state: str, position: float | None) -> None:
        if position is not None:
            self.drive.position = position
        if position is None or not self.has_position:
            self.report(state)
        else:
            self.report(state, current_position=round(position))


def _at_rest(position: float) -> str:
    return "open" if round(position) else "closed"


class Cover(_Opening):
    current_cover_position = _Opening.position
    current_cover_tilt_position = number(_TILT)
    supported_speeds = attribute("supported_speeds")
    open_tilt_position = number("open_tilt_position", 100)
    tilt_start_angle, tilt_end_angle = number("tilt_start_angle"), number("tilt_end_angle")
    closed_tilt_positions = attribute("closed_tilt_positions", None, list)
    async_open_cover, async_close_cover = _Opening.open, _Opening.close
    async_set_cover_position, async_stop_cover = _Opening.go_to, _Opening.stop

    @property
    def _shut_tilts(self) -> list[int]:
        return self.closed_tilt_positions or [0 if self.open_tilt_position else 100]

    async def async_open_cover_tilt(self, **options: Any) -> None:
        await self.async_set_cover_tilt_position(self.open_tilt_position)

    async def async_close_cover_tilt(self, **options: Any) -> None:
        await self.async_set_cover_tilt_position(self._shut_tilts[0])

    async def async_stop_cover_tilt(self, **options: Any) -> None:
        """Slats always finish their turn."""

    async def async_set_cover_tilt_position(self, tilt_position: int, **options: Any) -> None:
        lifts = self.features.OPEN | self.features.CLOSE | self.features.SET_POSITION
        if self.drive.is_jammed:
            return
        if self.supported_features & lifts:
            context, turned = self._context, {_TILT: tilt_position}
            self.drive.after_call(lambda: self.device.report(None, context, turned))
        else:
            self.drive.command((_TILT, tilt_position), self._turn(tilt_position), self._context)

    def _turn(self, goal: int) -> Movement:
        """The state of a cover that only tilts is that of its slats."""
        here, wide_open = self.current_cover_tilt_position, self.open_tilt_position
        if here != goal:
            start = self._shut_tilts[0] if here is None else here
            self.report("opening" if abs(goal - wide_open) < abs(start - wide_open) else "closing")
            yield self.drive.travel
        self.report("closed" if goal in self._shut_tilts else "open", **{_TILT: goal})


class Valve(_Opening):
    reports_position = property(lambda self: self.position is not None)
    current_valve_position = _Opening.position
    async_open_valve, async_close_valve = _Opening.open, _Opening.close
    async_set_valve_position, async_stop_valve = _Opening.go_to, _Opening.stop


class Lock(_Moving):
    code_format = attribute("code_format", None, str)
    async_lock = _heads_for("locked")
    async_unlock = _heads_for("unlocked")
    async_open = _heads_for("open")

    def movement(self, goal: str) -> Movement:
        if self.device.state != goal:
            self.report(f"{goal.removesuffix('ed')}ing")
            yield self.drive.travel
            self.report("jammed" if self.drive.is_jammed else goal)


class AlarmControlPanel(_Moving):
    """Its travel is the exit delay. Disarming and triggering take no time and cannot fail."""

    code_format = attribute("code_format")
    changed_by = attribute("changed_by")
    code_arm_required = attribute("code_arm_required", False)
    async_alarm_disarm = _heads_for("disarmed")
    async_alarm_arm_home = _heads_for("armed_home")
    async_alarm_arm_away = _heads_for("armed_away")
    async_alarm_arm_night = _heads_for("armed_night")
    async_alarm_arm_vacation = _heads_for("armed_vacation")
    async_alarm_arm_custom_bypass = _heads_for("armed_custom_bypass")
    async_alarm_trigger = _heads_for("triggered")

    def movement(self, goal: str) -> Movement:
        before = self.device.state
        if before != goal and goal.startswith("armed"):
            self.report("arming")
            yield self.drive.travel
            if self.drive.is_jammed:
                goal = "disarmed" if before == "arming" else before
        self.report(goal)
