"""Tier 1: Home Assistant's own schemas, applied piece by piece so that every fault is found."""

from hassay.engine import bootstrap, storage
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.registries import stores_for
from hassay.engine.stand_ins.triggers import stand_in_for
from hassay.engine.validation.action_data import validate_action_data
from hassay.engine.validation.integrations import validate_integrations
from hassay.engine.validation.routines import validate_routines
from hassay.engine.validation.template_names import validate_template_names, watch_templates
from hassay.engine.validation.verdicts import Verdicts
from hassay.protocol import Observed
from hassay.protocol.observations import SoundSection


async def validate(loaded: LoadedConfig, sound: dict[str, SoundSection]) -> Observed:
    storage.reset(stores_for(loaded))
    hass = await bootstrap.new_instance(loaded)
    verdicts = Verdicts(loaded)
    stand_in_for(verdicts.cannot_judge)
    sound = dict(sound)
    with watch_templates() as templates:
        await validate_integrations(hass, loaded, verdicts, sound, templates)
        await validate_routines(hass, loaded, verdicts)
    validate_template_names(hass, loaded, templates, verdicts)
    await validate_action_data(hass, loaded, verdicts, sound)
    return {**verdicts.observed(), "sound": sound}
