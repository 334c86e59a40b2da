"""Questions about one expression that several rules ask."""

import re

from hassay.ha.domains import domain_of, names
from hassay.logic.scopes import Scope
from hassay.logic.templates import Expression, Reading, Template, Type, Value, operators, values
from hassay.logic.templates.blocks import macros_in
from hassay.logic.templates.expressions import resolved, within
from hassay.rules.analysis.sites import Site

ORDERINGS = ("<", "<=", ">", ">=")
ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**")
CLOCKS = ("now", "today_at", "utcnow")
LOOK_UPS = ("attribute", "item")
EMPTY = frozenset((Type.NONE, Type.UNDEFINED))

_NUMERAL = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_WITH_A_ZONE = re.compile(r".*\d:\d\d.*(Z|[+-]\d\d:?\d\d)")
_NAIVE_SENSORS = names("sensor.date sensor.date_time_iso")
_NAIVE = values.of(Type.NAIVE_DATETIME)
_DEEPEST = 40  # variables that are made from one another


def is_numeral(value: object) -> bool:
    """Text that is a plain number. With a leading zero it is a code, or a part of a date."""
    return isinstance(value, str) and bool(_NUMERAL.fullmatch(value))


def behind(site: Site, expression: Expression) -> tuple[Site, Expression]:
    """As `resolved`, and on into the `variables` of the routine."""
    for _ in range(_DEEPEST):
        expression = resolved(expression)
        is_outer = expression.kind == "variable" and expression.origin == "outside"
        settings = site.scope.variables.get(expression.name, ()) if is_outer else ()
        node, scope = (settings[0].node, settings[0].scope) if len(settings) == 1 else (None, None)
        if not (node and scope and node.is_template and not node.secret):
            break
        inner = Site(site.owner, node, scope)
        if not (result := sole_result(inner)):
            break
        site, expression = inner, result
    return site, expression


def results(site: Site) -> list[Expression]:
    """Everything that the template prints, but for white space."""
    printed = (one for output in site.template.outputs for one in output.operands)
    return [one for one in printed if one.kind != "text" or one.name.strip()]


def sole_result(site: Site) -> Expression | None:
    printed = results(site)
    return printed[0] if len(printed) == 1 and not printed[0].guards else None


def consumer(expression: Expression) -> Expression | None:
    """The expression that it is the first operand of: a filter, a look-up, a test."""
    parent = expression.parent
    return parent if parent and parent.operands and parent.operands[0] is expression else None


def key_of(look_up: Expression) -> str:
    """The name in `x.name`, `x['name']` or `x.name()`."""
    key = look_up.operands[1].value.only if look_up.kind == "item" else look_up.name
    return key if isinstance(key, str) else ""


def is_this(expression: Expression) -> bool:
    return (expression.kind, expression.name, expression.origin) == ("variable", "this", "outside")


def is_state(expression: Expression) -> bool:
    """Whether it is an entity's state as Home Assistant keeps it, which is text."""
    expression = resolved(expression)
    if expression.callee in ("default", "d", "lower", "string", "trim"):
        return bool(expression.operands) and is_state(expression.operands[0])
    if expression.kind in LOOK_UPS and key_of(expression) == "state":
        holder = expression.operands[0]
        return is_this(holder) or holder.value.types - EMPTY == {Type.STATE}
    return expression.callee == "states"


def entities_of(expression: Expression) -> list[str]:
    """Whose state it is, if that is known for everything that it can be."""
    options = expression.value.without(*EMPTY).options
    read = [option.source for option in options if not option.is_constant]
    known = [source.entity for source in read if source and not source.attribute]
    return list(dict.fromkeys(known)) if len(known) == len(read) else []


def is_tested_for_truth(site: Site, expression: Expression) -> bool:
    parent = expression.parent
    if parent is None:
        return any(expression is test for e in site.template.expressions for test, _ in e.guards)
    if parent.kind in ("and", "or"):
        return is_tested_for_truth(site, parent)
    if parent.kind == "output":
        return site.use in ("condition", "switch", "wait") and expression.kind in ("and", "or")
    is_choice = parent.kind == "if" or parent.callee == "iif"
    return parent.kind == "not" or (is_choice and consumer(expression) is parent)


def is_allowed_to_be_undefined(expression: Expression) -> bool:
    user = consumer(expression)
    return user is not None and user.callee in ("d", "default", "defined", "undefined")


def raises_if_undefined(expression: Expression) -> bool:
    parent = expression.parent
    if parent and parent.kind in (*ARITHMETIC, *ORDERINGS, "negative"):
        return parent.kind != "%" or consumer(expression) is parent
    user = consumer(expression)
    if user is None:
        return False
    return user.kind in (*LOOK_UPS, "method") or user.callee in ("abs", "float", "int", "round")


def is_type_checked(site: Site, expression: Expression) -> bool:
    """Whether an `is` test on the way here asks what it is, as code for any input does."""
    text = site.source(expression)
    tests = (one for test, _ in expression.guards for one in within(test) if one.kind == "test")
    about_types = (t for t in tests if t.name not in ("defined", "none", "undefined"))
    return any(site.source(test.operands[0]) == text for test in about_types)


def value_of(site: Site, expression: Expression) -> Value:
    """Its value, narrowed by what is known of the entities that it reads."""
    if site.template.imports:
        site.owner.has_asked_the_project = True
    if not site.refined:  # operands come first, so this needs no recursion
        for one in site.template.expressions:
            is_text = one.kind == "macro" and one.name in macros_of(site)  # whatever it prints
            site.refined[one] = values.TEXT if is_text else _refined(site, one)
    return site.refined.get(expression, expression.value)


def types_of(site: Site, expression: Expression) -> frozenset[Type]:
    """What it is when it has a value."""
    return value_of(site, expression).types - EMPTY


def attribute_read(expression: Expression) -> list[Reading]:
    """The attributes that it gives as they are."""
    is_read = expression.callee == "state_attr" or expression.kind in LOOK_UPS
    options = expression.value.without(*EMPTY).options if is_read else ()
    found = [o.source for o in options if o.type is Type.ANY and o.source and o.source.attribute]
    return found if len(found) == len(options) else []


def macros_of(site: Site) -> dict[str, Template]:
    """The macros that it can call, each with the template that defines it."""
    template = site.template
    files = site.owner.project.macros if template.imports else {}
    found = dict.fromkeys(macros_in(template), template)
    for file, wanted in template.imports:
        if file in files:
            source = Scope().template(files[file])
            offered = macros_in(source).intersection(wanted)
            found |= {name: source for name in offered if template.assigned.count(name) == 1}
    return found


def _refined(site: Site, expression: Expression) -> Value:
    plain, operands = expression.value, expression.operands
    given = [site.refined.get(operand, operand.value) for operand in operands]
    if (definition := resolved(expression)) is not expression:
        return site.refined.get(definition, plain)
    if readings := attribute_read(expression):
        kinds = (values.any_of(site.entities.type_of(r)).read_from([r]) for r in readings)
        return values.union([*kinds, values.NONE])
    if site.routine and expression.kind == "attribute":
        if is_this(operands[0]) and expression.name == "state":
            return values.TEXT
        if not site.entry and site.source(expression) == "this.attributes.last_triggered":
            return values.DATETIME | values.NONE
    if expression.kind == "item" and operands[1].kind == "slice":
        return values.TEXT if given[0].types - EMPTY == {Type.TEXT} else plain
    if expression.kind == "or" and is_state(operands[0]):
        domains = {domain_of(entity) for entity in entities_of(operands[0])}
        return given[0] if domains and domains.isdisjoint(("input_text", "text")) else plain
    if expression.kind == "variable" and Type.ANY in plain.types:
        return _of_variable(site, expression)
    if expression.callee == "as_datetime" and len(operands) == 1 and not expression.keywords:
        return _as_datetime(site, given[0]) or plain
    if all(value is operand.value for value, operand in zip(given, operands, strict=True)):
        return plain
    if expression.kind in ARITHMETIC:
        return operators.operate(expression.kind, given, [])
    if expression.kind == "attribute" and given[0].types.isdisjoint((Type.ANY, Type.NUMBER)):
        holder, name = given[0].without(*EMPTY), values.constant(expression.name)
        return operators.look_up(holder, name, True, [])
    if expression.kind == "method":
        named = {name: one.value for name, one in expression.keywords.items()}
        return operators.call_method(expression.name, [given[0].without(*EMPTY), *given[1:]], named)
    return plain


def _of_variable(site: Site, variable: Expression) -> Value:
    """A time becomes text on its way through `variables`, and a number stays one."""
    inner, result = behind(site, variable)
    kinds = types_of(inner, result) if inner is not site else frozenset()
    if kinds and kinds <= {Type.DATETIME, Type.NAIVE_DATETIME, Type.DURATION}:
        return values.TEXT | values.NONE
    read = entities_of(result) if kinds and is_state(result) else []
    if read and all(site.entities.facts.usual_states(domain_of(entity)) for entity in read):
        return result.value  # a word stays a word
    return value_of(inner, result) if kinds in ({Type.NUMBER}, {Type.BOOLEAN}) else variable.value


def _as_datetime(site: Site, text: Value) -> Value | None:
    """It has a zone if the text has one, or is a timestamp."""
    made = []
    for option in text.without(*EMPTY).options:
        entity, attribute = option.source or ("", "")
        domain, known = domain_of(entity), site.entities[entity]
        if option.type in (Type.NUMBER, Type.DATETIME):
            made.append(values.DATETIME)
        elif option.type is not Type.TEXT:
            return None
        elif option.is_constant and "-" in option.constant[1:]:
            made.append(values.DATETIME if _WITH_A_ZONE.fullmatch(option.constant) else _NAIVE)
        elif domain in ("sun", "timer") or (known.device_class == "timestamp" and not attribute):
            made.append(values.DATETIME)
        elif (attribute in ("start_time", "end_time") and domain == "calendar") or (
            not attribute
            and (
                domain in ("date", "input_datetime")
                or entity in _NAIVE_SENSORS
                or known.device_class == "date"
            )
        ):
            made.append(_NAIVE)
        else:
            return None
    return values.union([*made, values.NONE]) if made else None
