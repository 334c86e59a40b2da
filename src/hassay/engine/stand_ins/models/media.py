"""Media players, remotes and sirens."""

from typing import Any

from homeassistant.util import dt as dt_util

from hassay.engine.stand_ins.model import (
    Model,
    Switch,
    attribute,
    becomes,
    choices,
    keeps,
    known_state,
    number,
)
from hassay.ha.domains import names

_WHILE_ON = names(
    """app_id app_name is_volume_muted media_album_artist media_album_name media_artist
    media_channel media_content_id media_content_type media_duration media_episode media_playlist
    media_position media_position_updated_at media_season media_series_title media_title
    media_track repeat shuffle sound_mode source volume_level"""
)
_PICTURES = ("entity_picture", "entity_picture_local")


class MediaPlayer(Model):
    state = known_state()
    source_list = attribute("source_list")
    sound_mode_list = attribute("sound_mode_list")
    async_turn_off = becomes("off")
    async_media_play = becomes("playing")
    async_media_pause = becomes("paused")
    async_media_stop = becomes("idle")
    async_media_next_track = async_media_previous_track = becomes(None)
    async_clear_playlist = becomes(None)
    async_set_volume_level = keeps("volume_level")
    async_mute_volume = keeps("is_volume_muted")
    async_select_source = keeps("source")
    async_select_sound_mode = keeps("sound_mode")
    async_set_shuffle = keeps("shuffle")
    async_set_repeat = keeps("repeat")
    async_unjoin_player = becomes(None, group_members=[])
    _volume = number("volume_level", 0.5)

    @classmethod
    def members_for(cls, entity_class: type) -> dict[str, Any]:
        return {name: attribute(name) for name in _WHILE_ON}

    @property
    def withheld(self) -> Any:  # type: ignore[override]
        return {*_WHILE_ON, *_PICTURES} if self.state == "off" else _WHILE_ON

    async def async_turn_on(self) -> None:
        self.change("on" if self.state in ("off", "standby", None) else None)

    async def async_volume_up(self) -> None:
        self.device.attributes["volume_level"] = self._volume
        await super().async_volume_up()  # type: ignore[misc]

    async def async_volume_down(self) -> None:
        self.device.attributes["volume_level"] = self._volume
        await super().async_volume_down()  # type: ignore[misc]

    async def async_media_seek(self, position: float) -> None:
        self.change(media_position=position, media_position_updated_at=dt_util.utcnow())

    async def async_join_players(self, group_members: list[str]) -> None:
        self.change(group_members=list(dict.fromkeys([self.entity_id, *group_members])))

    async def async_play_media(self, media_type: str, media_id: str, **options: Any) -> None:
        if not options.get("announce"):
            self.change("playing", media_content_type=media_type, media_content_id=media_id)

    async def async_browse_media(self, *arguments: Any, **options: Any) -> Any:
        """It has no library. A test that needs one mocks the action."""
        from homeassistant.components.media_player import BrowseMedia

        root = {"media_class": "directory", "media_content_id": "", "media_content_type": ""}
        return BrowseMedia(**root, title="", can_play=False, can_expand=True, children=[]).as_dict()

    async def async_search_media(self, query: Any) -> Any:
        return {"result": []}


class Remote(Switch):
    async_send_command = async_learn_command = async_delete_command = becomes(None)

    async def async_turn_on(self, activity: str | None = None, **options: Any) -> None:
        has_activities = self.supported_features & self.features.ACTIVITY
        self.change("on", **({"current_activity": activity} if activity and has_activities else {}))


class Siren(Switch):
    available_tones = choices("available_tones")
