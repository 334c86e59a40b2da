"""Helpers made by config flow, pieced together from what the API shows of them."""

from typing import Any

from hassay.ha.domains import domain_of, names

Item = dict[str, Any]
# What makes each kind whole, once it is known. A kind that is not here has a setting that its
# options form leaves out: a meter's cycle, an integral's units, a Bayesian's observations.
_WHOLE_WITH = {
    "derivative": "source",
    "filter": "entity_id",
    "generic_hygrostat": "humidifier target_sensor",
    "group": "entities",
    "history_stats": "entity_id state type",
    "min_max": "entity_ids type",
    "mold_indicator": "indoor_temp_sensor outdoor_temp_sensor indoor_humidity_sensor",
    "random": "",
    "statistics": "entity_id state_characteristic",
    "switch_as_x": "entity_id",
    "template": "",
    "threshold": "entity_id",
    "tod": "after_time before_time",
}
_KIND_UNDER = {
    "group": "group_type",
    "random": "entity_type",
    "switch_as_x": "target_domain",
    "template": "template_type",
}
_FOLLOW_ONE = names("compensation filter statistics switch_as_x threshold trend")


def shown_entry(listed: Item, form: Item | None, entities: list[Item], attributes: Item) -> Item:
    """`listed` is from `config_entries/get`, and `attributes` are those of its first entity."""
    domain, entity = listed["domain"], next(iter(entities), {})
    options = _filled_in(form.get("data_schema") or []) if form else {}
    if domain in _FOLLOW_ONE:
        own = (entity.get("options") or {}).get(domain, {})
        source = own.get("entity_id") or attributes.get("entity_id") or attributes.get("source")
        options = ({"entity_id": source} if isinstance(source, str) else {}) | options
    if not form:
        return {**listed, "options": options, "partial": True}
    if domain != "switch_as_x":
        options["name"] = listed["title"]
    if domain in _KIND_UNDER and entity:
        options[_KIND_UNDER[domain]] = domain_of(entity["entity_id"])
    if domain == "filter":
        options["filter"] = form["step_id"]
    if domain == "threshold":  # its form leaves out the side that has no limit
        options = {"lower": None, "upper": None} | options
    if domain in ("template", "random") and (kind := entity.get("original_device_class")):
        options.setdefault("device_class", kind)
    needed = _WHOLE_WITH.get(domain)
    is_whole = entity and needed is not None and options.keys() >= set(needed.split())
    return {**listed, "options": options, "partial": not is_whole}


def _filled_in(fields: list[Item]) -> Item:
    values = {}
    for field in fields:
        if "suggested_value" in (shown := field.get("description") or {}):
            values[field["name"]] = shown["suggested_value"]
        elif section := _filled_in(field.get("schema") or []):
            values[field["name"]] = section
    return values
