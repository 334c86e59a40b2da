"""The shipped facts against Home Assistant itself, and hassay's own lists against the facts."""

import json
import runpy

import pytest

from hassay.environments.environment import Environment
from hassay.ha import domains, tables
from hassay.ha.domains import names
from hassay.ha.facts import facts_for
from hassay.trials import guesses
from support import LATEST, ROOT

NEWEST = tables.releases()[-1]
# Home Assistant calls these calculated, or helpers, and yet the engine does not run them.
NOT_RUN = {
    "need more than states and time": names(
        """backup collection_image debug_console energy ffmpeg_motion ffmpeg_noise labs llm
        media_extractor otp qrcode spaceapi usage_prediction"""
    ),
    "are samples": names("demo kitchen_sink"),
    "have no YAML, so their entities are stand-ins": names(
        "islamic_prayer_times jewish_calendar moon proximity switch_as_x zodiac"
    ),
    "act on the devices that a live home has": names("device_sun_light_trigger"),
}


def having(trait, release):
    return {
        name for name, has in tables.everything("integrations", release).items() if trait in has
    }


def test_the_facts_are_not_stale(version):
    generate = runpy.run_path(str(ROOT / "tools/facts/generate.py"))
    assert version in tables.releases(), f"run: make facts ARGS={version}"
    read, shipped = generate["read"](version), generate["shipped"](version)
    stale = [
        f"{section}: {name}"
        for section in tables.SECTIONS
        for name in sorted({*read[section], *shipped[section]})
        if read[section].get(name) != shipped[section].get(name)
    ]
    assert not stale, "run: make facts"


def test_the_facts_agree_with_the_files_that_home_assistant_generates_for_its_frontend():
    (package,) = Environment(LATEST).folder.glob("lib/*/site-packages/homeassistant")
    facts = facts_for(LATEST)
    classes = json.loads((package / "generated/device_classes.json").read_bytes())
    assert {d: sorted(facts.device_classes(d)) for d in classes} == {
        domain: sorted(listed) for domain, listed in classes.items()
    }
    sensor = json.loads((package / "generated/sensor.json").read_bytes())
    ours = facts.device_classes("sensor")
    assert {n for n in ours if ours[n].is_numeric} == set(sensor["numeric_device_classes"])
    for name, units in sensor["device_class_units"].items():
        assert set(units) <= ours[name].units, name

    fixed = {d: states for d in domains.ENTITY_DOMAINS if (states := facts.states(d))}
    assert len(fixed) > 25
    for domain, states in fixed.items():
        texts = json.loads((package / f"components/{domain}/translations/en.json").read_bytes())
        if translated := texts.get("entity_component", {}).get("_", {}).get("state"):
            assert states <= translated.keys(), domain  # which keeps obsolete states too


@pytest.mark.parametrize("release", tables.releases())
def test_each_integration_that_only_computes_is_run_or_has_a_reason(release):
    computing = having("calculated", release) | having("helper", release)
    assert not computing - domains.LOGIC - set().union(*NOT_RUN.values())
    assert not domains.LOGIC - tables.everything("integrations", release).keys()


def test_what_is_taken_as_loaded_is_what_home_assistant_loads():
    with_actions = {domains.domain_of(name) for name in tables.everything("actions", NEWEST)}
    with_actions.remove("lovelace")  # its one action comes only with a line in the configuration
    always, by_default = having("always", NEWEST), having("default_config", NEWEST)
    assert domains.ALWAYS_LOADED - always == {"recorder"}  # which history and the logbook bring
    assert not (always & with_actions) - domains.ALWAYS_LOADED
    assert not domains.DEFAULT_CONFIG - by_default
    assert not (by_default & with_actions) - domains.ALWAYS_LOADED - domains.DEFAULT_CONFIG


@pytest.mark.parametrize("release", tables.releases())
def test_a_helpers_defaults_are_settings_that_it_has_and_cover_those_that_it_needs(release):
    for domain, defaults in domains.HELPER_DEFAULTS.items():
        is_required = tables.value("domains", domain, release)["settings"]
        assert defaults.keys() <= is_required.keys(), domain
        assert {key for key in is_required if is_required[key]} <= {"name", *defaults}, domain


@pytest.mark.parametrize("release", tables.releases())
def test_the_states_that_trials_start_from_are_possible(release):
    facts = facts_for(release)
    for domain in domains.ENTITY_DOMAINS:
        if possible := facts.usual_states(domain):
            assert set(guesses._BY_DOMAIN.get(domain, ("on", "off"))) <= possible, domain
