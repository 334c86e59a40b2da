"""An error that an automation raises under a fault, and not on an ordinary run."""

from dataclasses import dataclass
from functools import partial

from hassay.ha.domains import names
from hassay.logic.parts import Part, Templated
from hassay.logic.steps import Command, Pause
from hassay.logic.templates import Expression, read_template
from hassay.logic.templates.values import Type
from hassay.protocol import Call, TimelineEntry
from hassay.source.nodes import Node
from hassay.stress import harm
from hassay.stress.cures import for_outages
from hassay.stress.cures.rewriting import Cure
from hassay.stress.firings import Firing
from hassay.stress.parts import PartRunner
from hassay.stress.probes import Reproduction, in_brief, title
from hassay.trials.trial import Result, Trial

# These take an outage in their stride, whatever they are given.
_SAFE_KINDS = names("constant text output list variable if and or not == != ~")
_SAFE_CALLS = names(
    """states is_state is_state_attr has_value default string lower upper title trim replace
    now area_name device_attr defined none random iif"""
)
_ON_NUMBERS = names("+ - * < <= > >= round abs")


@dataclass
class Raised:
    runner: PartRunner
    firing: Firing
    at: Node
    step: Part | None
    template: Node | None
    message: str
    test: Trial
    lost: list[str]  # the entities that an ordinary run commands

    def of_an_outage(self, source: str, first: list[Cure]) -> Reproduction:
        """`first` are cures to try before those for a reading."""
        wiring, routine = self.runner.wiring, self.firing.routine
        named = wiring.named_in(self.step.node if self.step else routine.body)
        read = [name for name in named if source in wiring.sources_of([name])]
        cures = [*first, *for_outages.of_a_reading(wiring, routine, source, read, self.step)]
        tests = [
            part for part in routine.walk() if part.role != "action" and isinstance(part, Templated)
        ]
        suspects = (
            p.template_node for p in tests if source in wiring.sources_of(wiring.named_in(p.node))
        )
        for template in suspects:
            if template is self.template or (self.template is None and self.step is None):
                cures[:0] = for_outages.of_a_test(template, read or [source])
        return self.reproduction("outage-raises", f"an outage of {source}", cures)

    def reproduction(self, rule: str, fault: str, cures: list[Cure]) -> Reproduction:
        routine = self.firing.routine
        name = f"{routine.name} copes with {fault}"
        return Reproduction(
            rule, self.at, self.message, name, self.test, self.lost, [routine], cures
        )


def may_raise(part: Part) -> bool:
    """False only where no state can make one of its own templates fail, or be refused."""
    prose = {part.data[key] for key in ("message", "title")}
    return any(
        is_risky(node) or (isinstance(part, Command | Pause) and node not in prose)
        for node in part.templates
    )


def is_risky(template: Node) -> bool:
    return not all(map(_is_safe, read_template(template.text).expressions))


def _is_safe(expression: Expression) -> bool:
    kind, operands = expression.kind, expression.operands
    if kind in _SAFE_KINDS or expression.callee in _SAFE_CALLS:
        return True
    if expression.callee in ("float", "int"):
        return len(operands) + len(expression.keywords) > 1
    if kind in ("in", "not in"):
        return operands[1].kind == "list"
    if kind == "attribute":
        return expression.name in ("state", "to_state", "from_state", "id", "name", "entity_id")
    is_on_numbers = all(one.value.types == {Type.NUMBER} for one in operands)
    return is_on_numbers and (expression.callee or kind) in _ON_NUMBERS


def own_errors(runner: PartRunner, firing: Firing, result: Result) -> list[TimelineEntry]:
    owners = [firing.routine, *runner.wiring.scripts_called_by(firing.routine)]
    return [error for error in result.errors if runner.owner(error) in owners]


def _is_missed(runner: PartRunner, call: Call) -> bool:
    action, is_guarded = call["action"], partial(harm.is_guarded, runner.guesses)
    is_told = harm.alerts(call) or "persistent_notification" in action
    acts = harm.way_of(call) or harm.takes_a_number(action) or harm.adds_up(action)
    return bool(is_told or acts or any(map(is_guarded, call["entity_id"])))


def raised(
    runner: PartRunner, firing: Firing, when: str, trial: Trial, result: Result
) -> Raised | None:
    """None where it raises on an ordinary run too, which may be for want of data."""
    if not (errors := own_errors(runner, firing, result)):
        return None
    usual = runner.run(firing.to_the_end)
    if own_errors(runner, firing, usual):
        return None
    routine, error = firing.routine, errors[0]
    owner = runner.owner(error) or routine
    node = runner.engines.node(error["node"] or 0)
    # By its place, since the parts of a blueprint are copies.
    step = next((part for part in owner.walk() if part.node.location == node.location), None)
    calls = runner.calls(usual, routine)
    if step and step.role == "condition" and not any(harm.way_of(call) < 0 for call in calls):
        return None  # it counts as false, as it would with a guard, and nothing is left on
    made = {(call["action"], *call["entity_id"]) for call in runner.calls(result, routine)}
    lost = [call for call in calls if (call["action"], *call["entity_id"]) not in made]
    # None is lost where the outage only fires it once more, and that run raises.
    if not any(_is_missed(runner, call) for call in lost or calls):
        return None
    said = " ".join(error["text"].split())
    templates = (one for one in owner.body.walk() if one.is_template)
    return Raised(
        *(runner, firing),
        node if node.location.file == owner.heading.location.file else owner.heading,
        step,
        next((one for one in templates if " ".join(one.text.split()) in said), None),
        f"{title(routine)} raises {when}: {in_brief(error['text'])}",
        trial.then({"expect_no_log": runner.wiring.entity_of(owner) or owner.name}),
        harm.targets_of(calls),
    )
