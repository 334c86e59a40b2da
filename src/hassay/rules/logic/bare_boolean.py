"""An unquoted on, off, yes or no where text is meant.

YAML reads these words as true and false. In a state trigger or condition, Home Assistant then
rejects the automation. As an option or a payload, the word silently becomes "True" or "False",
which is a warning. Where a boolean belongs, such as `initial: off`, they are fine.
"""

from collections.abc import Iterator

from hassay.dashboards.lovelace.cards import layout_of
from hassay.rules import Problem, Project, rule
from hassay.rules.model import MqttTrigger, StateCondition, StateTrigger
from hassay.source.nodes import Node
from hassay.source.problems import Severity

_WORDS = ("on", "off", "yes", "no")
_TEXT_DATA = ("option", "options", "hvac_mode", "fan_mode", "preset_mode", "swing_mode", "payload")
_MQTT_TEXT = ("payload_", "state_on", "state_off", "options", "modes")


@rule("bare-boolean", tier=0)
def check(project: Project) -> Iterator[Problem]:
    for holder, severity in _text_positions(project):
        for node in holder.as_list():
            if isinstance(node.value, bool) and node.bare and node.bare.lower() in _WORDS:
                yield Problem(
                    node,
                    f"YAML reads a bare {node.bare} as {str(node.value).lower()}, not as text",
                    f'write "{node.bare}" in quotes',
                    severity=severity,
                )


def _text_positions(project: Project) -> Iterator[tuple[Node, Severity | None]]:
    for routine in project.routines:
        for part in routine.walk():
            if isinstance(part, StateTrigger | StateCondition) and not part.attribute:
                yield from ((expected.node, None) for expected in part.expected)
            if isinstance(part, MqttTrigger) and part.payload:
                yield part.payload.node, "warning"
            if part.action.text.startswith(
                ("climate.", "fan.", "mqtt.", "select.", "input_select.")
            ):
                yield from ((part.data[key], "warning") for key in _TEXT_DATA)
            if part.action.text in ("input_text.set_value", "text.set_value"):
                yield part.data["value"], "warning"
    for dashboard in project.dashboards:
        for use in layout_of(dashboard).conditions:
            yield from ((use.node[key], "warning") for key in ("state", "state_not"))
    for _, helper in project.configuration.named("input_select"):
        yield from ((helper[key], "warning") for key in ("options", "initial"))
    for _, helper in project.configuration.named("input_text"):
        yield helper["initial"], "warning"
    for body in project.configuration.bodies("mqtt"):
        for node in body.walk():
            for key, value in node.items():
                if str(key).startswith(_MQTT_TEXT) or str(key).endswith("_modes"):
                    yield value, "warning"
