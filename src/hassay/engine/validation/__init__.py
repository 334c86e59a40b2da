"""Tier 1: Home Assistant's own schemas, applied piece by piece so that every fault is found."""

from hassay.engine import foundation, storage
from hassay.engine.registries import stores_for
from hassay.engine.stand_ins.triggers import stand_in_for
from hassay.engine.subject import Subject
from hassay.engine.validation.action_data import validate_action_data
from hassay.engine.validation.integrations import validate_integrations
from hassay.engine.validation.routines import validate_routines
from hassay.engine.validation.template_names import validate_template_names, watch_templates
from hassay.engine.validation.verdicts import Verdicts
from hassay.protocol import Observed


async def validate(subject: Subject) -> Observed:
    storage.reset(stores_for(subject))
    hass = await foundation.new_instance(subject)
    verdicts = Verdicts(subject)
    stand_in_for(verdicts.cannot_judge)
    with watch_templates() as templates:
        await validate_integrations(hass, subject, verdicts)
        await validate_routines(hass, subject, verdicts)
    validate_template_names(hass, subject, templates, verdicts)
    await validate_action_data(hass, subject, verdicts)
    return verdicts.observed()
