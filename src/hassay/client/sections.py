"""Keeps the integrations whose sections and calls were found sound, as each is slow to import."""

from collections import defaultdict

from hassay.base.cache import Results, digest
from hassay.ha.domains import PLATFORMS, domain_of
from hassay.privacy.masking import mask_data
from hassay.project.project import Project
from hassay.protocol.observations import SoundSection, calls_of
from hassay.source.configuration import BLUEPRINT_DOMAINS
from hassay.source.digests import digest_of


class SoundSections:
    def __init__(self, project: Project, method: str) -> None:
        self._results = Results(f"sections-{project.ha_version}", project.cache_key)
        self._keys = _digests(project, method)
        self._stored = self._results.read()

    def known(self) -> dict[str, SoundSection]:
        """By domain, those that have not been edited since."""
        return {name: self._stored[key] for name, key in self._keys.items() if key in self._stored}

    def save(self, sound: dict[str, SoundSection]) -> None:
        public = {name: one for name, one in sound.items() if mask_data(one) == one}
        kept = {key: public[name] for name, key in self._keys.items() if name in public}
        if kept != self._stored:
            self._results.write(kept)


def _digests(project: Project, method: str) -> dict[str, str]:
    """Of each integration's sections, with the packages that hold them, and of its calls."""
    root = project.configuration.root
    live = project.snapshot.config.get("components") if project.snapshot else None
    known = repr((live, sorted(project.custom_integrations)))
    written = defaultdict(list)
    for package, holder in [(None, root), *root["homeassistant"]["packages"].items()]:
        for key, body in holder.items():
            if (domain := str(key).partition(" ")[0]) not in (*BLUEPRINT_DOMAINS, "homeassistant"):
                written[domain].append(repr((package, key, digest_of([body]))))
    for call in project.calls:
        if (domain := domain_of(call.name)) not in PLATFORMS:
            written[calls_of(domain)].append(digest_of([call.node]))
    return {name: digest(method, known, name, *parts) for name, parts in written.items()}
