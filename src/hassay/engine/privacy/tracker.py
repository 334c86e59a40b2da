"""Where private values have got to: which entities hold them, and what templates made of them."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

from homeassistant.const import EVENT_CALL_SERVICE, EVENT_STATE_CHANGED
from homeassistant.core import callback

from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.privacy.tracing import Trace, scalars
from hassay.ha.domains import HELPERS, domain_of
from hassay.privacy import classifier
from hassay.privacy.classifier import Private
from hassay.privacy.documents import leaves, private_values_in
from hassay.privacy.values import Known, KnownValues

# A template that may read an entity whose id it does not spell out.
_READS_ANY = re.compile(
    r"""\b(?:expand|import)\b|\bstates\b(?!\(\s*["'][\w.]+["']\s*[,)]|\.\w+\.\w)"""
)
_MOST_ANSWERS = 20_000
_CONTEXT = 16  # characters on each side, by which a short value is known within a sentence


class Tracker:
    def __init__(self, loaded: LoadedConfig) -> None:
        self._loaded = loaded
        self._known = KnownValues()
        self._found: list[Known] = []
        self._names: set[str] = set()  # of the keys and entities that private values were under
        self._held: dict[str, str] = {}  # by entity, where its state is private
        self._states: dict[str, str] = {}
        self._places: set[str] = set()  # attributes that have held a coordinate
        self._config: Any = None
        # The same values come by at each rendering. An answer stands until more is learnt.
        self._is_source = lru_cache(_MOST_ANSWERS)(self._find_if_source)
        self.holds_private = lru_cache(_MOST_ANSWERS)(self._find_if_private)
        self._is_under_secret_key = cache(self._find_if_under_secret_key)
        self._documents = [loaded.configuration.root, *loaded.macros.values()]
        self._documents += [one.body for one in loaded.routines if one.body is not one.source]
        self._learn(private_values_in(self._documents))
        self._labels = self._find_labels()

    def attach(self, hass: Any) -> None:
        self._config = hass.config
        hass.bus.async_listen(EVENT_STATE_CHANGED, self._changed)
        hass.bus.async_listen(EVENT_CALL_SERVICE, self._called)

    def take_found(self) -> list[Known]:
        found, self._found = self._found, []
        return found

    def _find_if_private(self, label: str, text: str) -> bool:
        is_place = label in self._places and classifier.is_precise(text)
        return is_place or classifier.is_private(label, text) or any(self._known.find(text, label))

    def render(
        self, render: Callable[..., str], text: str, compiled: Any, variables: dict[str, Any]
    ) -> str:
        """A template that may touch something private is rendered a second time, and watched."""
        trace = self._trace_for(text, variables)
        if trace is None:
            return render(text, compiled, **variables)
        chance = random.getstate()
        try:
            output = render(text, compiled, **variables)
        except Exception as error:
            random.setstate(chance)
            self._learn(self._placed(trace.quoted_in(error, compiled), text, str(error)))
            raise
        random.setstate(chance)
        self._learn(self._placed(trace.pieces_of(output, compiled), text, output))
        self._learn(self._typed_in(text, output.strip()))
        return output

    def _learn(self, values: Iterable[Known]) -> None:
        for known in values:
            if self._known.add(known):
                self._found.append(known)
                self._names.add(known.label.rpartition(".")[2])
                self._forget_answers()
        self._names.discard("state")

    def _forget_answers(self) -> None:
        self._is_source.cache_clear()
        self.holds_private.cache_clear()

    @callback
    def _changed(self, event: Any) -> None:
        name, new = event.data["entity_id"], event.data["new_state"]
        if new is None:
            return
        if new.attributes is not getattr(event.data["old_state"], "attributes", None):
            self._note_places(name, new.attributes)
        if self._states.get(name) == new.state:
            return
        state = self._states[name] = new.state
        # What is computed may have copied a value from anywhere. The rest was given, or was set.
        is_given = domain_of(name) in HELPERS or name not in self._loaded.world["computed"]
        is_set = classifier.is_telling(state) and state not in ("0", "0.0")
        if is_set and (
            classifier.holds_secret(name, new.attributes)
            or classifier.holds_coordinate(name, state, new.attributes.get("unit_of_measurement"))
            or self._is_near(state)
            or any(self._known.find(state, name))
            or (not is_given and any(self._known.find(state)))
        ):
            self._held[name] = state
            self._learn([Known(state, name), Known(state, "state")])
        else:
            self._held.pop(name, None)

    def _note_places(self, entity_id: str, attributes: Mapping[str, Any]) -> None:
        is_located = domain_of(entity_id) in ("device_tracker", "person", "zone")
        for key, value in attributes.items():
            if key in self._places and key in self._names:
                continue
            first = value[0] if isinstance(value, list | tuple) and len(value) == 2 else value
            is_fine = isinstance(first, float | str) and classifier.is_precise(first)
            if is_fine and (is_located or self._is_near(first)):
                self._forget_answers()
                self._places.add(key)
                self._names.add(key)

    def _is_near(self, value: object) -> bool:
        return classifier.is_near(value, (self._config.latitude, self._config.longitude))

    @callback
    def _called(self, event: Any) -> None:
        data = list(scalars(event.data.get("service_data") or {}))
        targets = [text for label, text in data if label == "entity_id"]
        for label, text in data:
            is_set = label == "value" and any(map(self._is_secret_entity, targets))
            if is_set or classifier.is_private(label, text):
                self._learn(Known(text, one) for one in (label, *targets))
            elif label != "entity_id":
                spans = list(self._known.find(text, label))
                self._learn(Known(text[a:b], name) for a, b in spans for name in targets)

    def _is_secret_entity(self, name: str) -> bool:
        definition = self._loaded.definition_of(name)
        return classifier.holds_secret(name, {"mode": definition and definition["mode"].text})

    def _trace_for(self, text: str, variables: dict[str, Any]) -> Trace | None:
        words, is_suspect = _words_of(text)
        is_suspect = is_suspect or bool(self._names & words) or self._is_under_secret_key(text)
        if not (is_suspect or self._known.all):
            return None
        given = [one for name in words & variables.keys() for one in scalars(variables[name], name)]
        private = {value for label, value in given if self._is_source(label, value)}
        is_open = self._held and _may_read_any(text)
        read = {n for n in self._held if is_open or n.partition(".")[2] in words}
        is_secret = any(node.secret for node in self._loaded.nodes_by_template.get(text, ()))
        if not (is_suspect or private or read or is_secret):
            return None
        ordinary = {value for _, value in given} - private
        private |= {self._held[name] for name in read}
        macros = (m.text for name, m in self._loaded.macros.items() if name in text)
        imported = " ".join([text, *macros, *ordinary]) if "import" in words else ""
        has_macro = any(name in imported for name in read)
        return Trace(text, variables, private, ordinary, self.holds_private, has_macro, is_secret)

    def _find_if_source(self, label: str, text: str) -> bool:
        """A variable may have any name, so only the shortest values need their label."""
        label = "for_each" if label == "item" else label
        is_variable = not classifier.is_entity_id(label)
        return not classifier.is_entity_id(text) and (
            self.holds_private(label, text) or (is_variable and any(self._known.find(text)))
        )

    def _find_if_under_secret_key(self, text: str) -> bool:
        return any(classifier.kind_of(key) is Private.SECRET for key in self._labels.get(text, ()))

    def _typed_in(self, text: str, output: str) -> Iterator[Known]:
        """An entity whose state is sent as a code holds one, whatever it is called."""
        if self._is_under_secret_key(text):
            for name, state in self._states.items():
                if state.removesuffix(".0") == output.removesuffix(".0") and name in text:
                    yield Known(state, name)

    def _placed(self, pieces: Iterable[tuple[str, str]], text: str, whole: str) -> Iterator[Known]:
        # A test's own template is under no key, but is quoted beside its result.
        labels = self._labels.get(text) or sorted(re.findall(r"\w[\w.]*", text), key=len)[-1:]
        for key, piece in pieces:
            for label in {key, *labels}:
                yield Known(piece, label)
            if len(piece) < _CONTEXT and piece != whole.strip():
                alone = list(re.finditer(rf"(?<!\w){re.escape(piece)}(?!\w)", whole))
                for start, end in (m.span() for m in alone or re.finditer(re.escape(piece), whole)):
                    before = whole[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
                    after = whole[end : end + _CONTEXT].partition("\n")[0]
                    yield Known(piece, key, before.lstrip(), after.rstrip())

    def _find_labels(self) -> dict[str, set[str]]:
        """By a template's text, the keys that it is under and the entities that it defines."""
        labels: dict[str, set[str]] = {}
        for label, node in (leaf for document in self._documents for leaf in leaves(document)):
            if node.is_template:
                labels.setdefault(node.text.strip(), set()).add(label)
        for name, number in self._loaded.world["definitions"].items():
            state = self._loaded.nodes[number].first("state", "value_template")
            if state.is_template:
                labels.setdefault(state.text.strip(), set()).add(name)
        return labels


@cache
def _may_read_any(text: str) -> bool:
    return bool(_READS_ANY.search(text))


@cache
def _words_of(text: str) -> tuple[frozenset[str], bool]:
    """With whether one of them names something private."""
    words = frozenset(re.findall(r"\w+", text))
    kinds = set(map(classifier.kind_of, words))
    return words, not kinds.isdisjoint((Private.SECRET, Private.LOCATION))
