"""The entities and actions that the configuration itself creates."""

from collections.abc import Iterator
from dataclasses import dataclass

from slugify import slugify

from hassay.ha.domains import ACTION_PER_KEY, HELPERS, PLATFORMS
from hassay.logic.routines import Routine
from hassay.source.configuration import Configuration
from hassay.source.nodes import Node

# A platform that takes `sensors: {name: ...}` makes one entity for each key.
_KEYED = ("sensors", "switches", "covers", "lights", "fans", "panels", "vacuums")


_UNNAMED = {
    "manual": "ha_alarm",
    **{name: name for name in ("flux", "generic_hygrostat", "generic_thermostat")},
}


@dataclass(frozen=True)
class Definition:
    domain: str
    object_id: str | None  # None where only a running home can tell, as with a templated name
    platform: str
    unique_id: str | None
    node: Node
    key: Node | None = None  # for an entry that is named by its key

    @property
    def heading(self) -> Node:
        return self.key or self.node


def slug(text: object) -> str:
    """An object id, made as Home Assistant makes it."""
    return slugify(str(text), separator="_") or "unknown"


def defined_entities(configuration: Configuration, routines: list[Routine]) -> Iterator[Definition]:
    for domain in sorted(HELPERS):
        for key, entry in configuration.named(domain):
            yield Definition(domain, str(key.value), domain, str(key.value), entry, key)
    for domain in ("group", "alert", "plant"):
        for key, entry in configuration.named(domain):
            yield Definition(domain, slug(key.value), domain, None, entry, key)
    for routine in routines:
        if not routine.is_helper:  # whose entity only the registry can name
            yield from _of_routine(routine)
    for entry in configuration.listed("person"):
        yield _entity("person", "person", entry, unique_key="id")
    for entry in configuration.listed("zone"):
        yield _entity("zone", "zone", entry)
    for entry in configuration.listed("scene"):
        for scene in entry["states"].as_list() or [entry]:
            yield _entity("scene", "homeassistant", scene, unique_key="id")
    for domain in sorted(PLATFORMS - {"scene", "notify"}):
        for entry in configuration.listed(domain):
            yield from _of_platform(domain, entry)
    for integration in ("mqtt", "command_line", "rest", "scrape", "knx", "multiscrape"):
        for entry in configuration.listed(integration):
            yield from _by_domain(integration, entry)
    for hub in configuration.listed("modbus"):
        for domain in sorted(PLATFORMS):
            for entry in hub.first(f"{domain}s", f"{domain}es").as_list():
                yield _entity(domain, "modbus", entry)
    for entry in configuration.listed("generic_hygrostat"):
        yield _entity("humidifier", "generic_hygrostat", entry)
    for entry in configuration.listed("sql"):
        yield _entity("sensor", "sql", entry)
    for key, entry in configuration.named("utility_meter"):
        yield from _of_meter(str(key.value), entry)
    for key, entry in configuration.named("compensation"):
        name = entry["name"].text or f"compensation {entry['source'].text}"
        yield Definition("sensor", slug(name), "compensation", _unique_id(entry), entry, key)


def created_at_run_time(routines: list[Routine]) -> Iterator[Definition]:
    makers = {
        "scene.create": ("scene", "scene_id"),
        "group.set": ("group", "object_id"),
        "device_tracker.see": ("device_tracker", "dev_id"),
    }
    for routine in routines:
        for part in routine.walk():
            if part.action.text in makers:
                domain, key = makers[part.action.text]
                name = part.data if part.data.is_template else part.data[key]
                if name:
                    yield Definition(domain, _object_id(name), domain, None, part.node)


def defined_actions(configuration: Configuration) -> Iterator[str]:
    for domain in sorted(ACTION_PER_KEY):
        yield from (f"{domain}.{key.value}" for key, _ in configuration.named(domain))
    notifiers = [
        *configuration.listed("notify"),
        *(entry["notify"] for entry in configuration.listed("command_line") if "notify" in entry),
    ]
    yield from (f"notify.{slug(entry['name'].value or 'notify')}" for entry in notifiers)
    for entry in configuration.listed("switch"):
        if entry["platform"].text == "flux":
            yield f"switch.{slug(entry['name'].value or 'flux')}_update"
    for entry in configuration.listed("tts"):
        yield f"tts.{entry['service_name'].text or entry['platform'].text + '_say'}"


def _object_id(name: Node) -> str | None:
    return None if name.is_template or name.value is None else slug(name.value)


def _unique_id(entry: Node, key: str = "unique_id", prefix: str | None = None) -> str | None:
    value = entry[key].value
    return None if value is None else f"{prefix}-{value}" if prefix else str(value)


def _entity(
    domain: str,
    platform: str,
    entry: Node,
    unique_key: str = "unique_id",
    prefix: str | None = None,
) -> Definition:
    unique_id = _unique_id(entry, unique_key, prefix)
    object_id = _object_id(entry["name"]) if entry["name"] else _UNNAMED.get(platform)
    if chosen := entry.first("default_entity_id", "object_id").text:
        object_id = slug(chosen.rpartition(".")[2])
    elif platform == "mqtt" and (device := entry["device"]["name"].text):
        object_id = slug(f"{device} {entry['name'].value or ''}")
    elif platform == "template" and not entry["name"] and unique_id:
        object_id = slug(f"template {unique_id}")
    return Definition(domain, object_id, platform, unique_id, entry)


def _of_routine(routine: Routine) -> Iterator[Definition]:
    body = routine.body
    if routine.domain == "script":
        yield Definition("script", routine.key, "script", routine.key, body, routine.heading)
    elif routine.domain == "automation":
        object_id = _object_id(body["alias"])
        yield Definition("automation", object_id, "automation", routine.key, body, routine.heading)
    elif routine.domain == "template" and "use_blueprint" in routine.source:
        for domain in sorted(PLATFORMS):
            for entry in body[domain].as_list():
                own = {key: body[key] for key in ("name", "unique_id") if key in body}
                yield _entity(domain, "template", entry.holding({**dict(entry.items()), **own}))
    elif routine.domain == "template":
        yield from _by_domain("template", body, _unique_id(body))
        for domain in ("sensor", "binary_sensor"):
            yield from _keyed(domain, "template", body[f"{domain}s"])


def _by_domain(platform: str, holder: Node, prefix: str | None = None) -> Iterator[Definition]:
    for domain, entries in holder.items():
        if domain in PLATFORMS and (platform, domain) != ("command_line", "notify"):
            for entry in entries.as_list():
                yield _entity(domain, platform, entry, prefix=prefix)


def _keyed(domain: str, platform: str, entries: Node) -> Iterator[Definition]:
    for key, entry in entries.items():
        yield Definition(domain, slug(key), platform, _unique_id(entry), entry)


def _of_platform(domain: str, entry: Node) -> Iterator[Definition]:
    platform = entry["platform"].text
    keyed = entry.first(*_KEYED)
    if platform == "time_date":
        for option in entry["display_options"].as_list() or [entry.holding("time")]:
            yield Definition(domain, slug(option.value), platform, None, option)
    elif keyed.is_mapping:
        yield from _keyed(domain, platform, keyed)
    elif platform and domain not in ("tts", "stt", "device_tracker"):
        yield _entity(domain, platform, entry)


def _of_meter(key: str, entry: Node) -> Iterator[Definition]:
    unique_id = _unique_id(entry)
    tariffs = [str(tariff.value) for tariff in entry["tariffs"].as_list()]
    if tariffs:
        yield Definition("select", key, "utility_meter", unique_id, entry)
    for tariff in tariffs or [""]:
        name = f"{key} {tariff}" if tariff else entry["name"].value or key
        own_id = unique_id and f"{unique_id}_{tariff or 'single_tariff'}"
        yield Definition("sensor", slug(name), "utility_meter", own_id, entry)
