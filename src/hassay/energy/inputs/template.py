"""The baseline that scenarios overlay: a site file, a Predbat debug file, or the built-in one."""

from dataclasses import dataclass, field
from pathlib import Path

from hassay.base.cache import digest
from hassay.base.documents import checked
from hassay.base.files import MEGABYTE
from hassay.energy.inputs.predbat import Fallbacks, convert_template, is_debug_file, read_fallbacks
from hassay.energy.inputs.yaml_stream import read_yaml
from hassay.energy.site import Site

MAX_BYTES = 50 * MEGABYTE
_MAX_VALUES = 5_000_000


@dataclass(frozen=True)
class SiteTemplate:
    site: Site = field(default_factory=Site)
    path: Path | None = None
    missing: list[str] = field(default_factory=list)
    not_modelled: list[str] = field(default_factory=list)
    predbat: Fallbacks = field(default_factory=Fallbacks)

    @property
    def fingerprint(self) -> str:
        values = [
            (name, float(value) if value is not None else None)
            for _, part in self.site
            for name, value in part
        ]
        return digest(repr(values))[:16]

    @property
    def notes(self) -> list[str]:
        lists = {
            "missing, so the built-in values apply": self.missing,
            "not modelled": self.not_modelled,
        }
        return [f"{self.path}: {why}: {', '.join(names)}" for why, names in lists.items() if names]


def load_template(path: Path | None) -> SiteTemplate:
    if path is None:
        return SiteTemplate()
    data = read_yaml(path, MAX_BYTES, _MAX_VALUES)
    if path.name.startswith("predbat_debug") or is_debug_file(data):
        site, missing, not_modelled = convert_template(data, str(path))
        fallbacks = read_fallbacks(data, str(path))
        return SiteTemplate(checked(Site, site, str(path)), path, missing, not_modelled, fallbacks)
    data.pop("format", None)
    return SiteTemplate(checked(Site, data, str(path)), path)
