"""Configuration folders with a `.storage`, and backups of them."""

import io
import json
import tarfile

from securetar import SecureTarArchive

from support import LATEST, write


def entity(entity_id, platform="hub", **more):
    own = {"id": entity_id.encode().hex()[-32:].zfill(32), "unique_id": entity_id.split(".")[1]}
    return {"entity_id": entity_id, "platform": platform, **own, **more}


def helper(entity_id, domain, /, **options):
    """Its config entry and its entity."""
    title, entry_id = entity_id.split(".")[1].replace("_", " ").capitalize(), f"E_{entity_id}"
    entry = {"entry_id": entry_id, "domain": domain, "title": title, "data": {}}
    entry["options"] = {"name": title, **options}
    return entry, entity(entity_id, domain, config_entry_id=entry_id, unique_id=entry_id)


def stored_home(folder, entities=(), helpers=(), stores=(), files=(), deleted=()):
    every = {
        "core.config": {"time_zone": "Europe/London", "latitude": 51.5, "longitude": -0.1},
        "core.config_entries": {
            "entries": [{"entry_id": "HUB", "domain": "hub"}, *(entry for entry, _ in helpers)]
        },
        "core.entity_registry": {
            "entities": [*entities, *(own for _, own in helpers)],
            "deleted_entities": list(map(entity, deleted)),
        },
        **dict(stores),
    }
    written = {f".storage/{name}": json.dumps({"data": data}) for name, data in every.items()}
    return write(
        folder, {".HA_VERSION": LATEST, "configuration.yaml": "sun:\n", **written, **dict(files)}
    )


def dashboard_stores(*views):
    listed = {"id": "dashboard_wall", "url_path": "dashboard-wall", "title": "Wall"}
    return {
        "lovelace_dashboards": {"items": [listed]},
        "lovelace.dashboard_wall": {"config": {"views": list(views)}},
    }


def back_up(folder, path, key=None):
    about = {"protected": bool(key), "compressed": True, "homeassistant": {"version": LATEST}}
    member = tarfile.TarInfo("./backup.json")
    member.size = len(content := json.dumps(about).encode())
    with SecureTarArchive(path, "w", password=key, create_version=3 if key else None) as outer:
        outer.tar.addfile(member, io.BytesIO(content))
        with outer.create_tar("./homeassistant.tar.gz", gzip=True) as inner:
            inner.add(folder, "data")
    return path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
