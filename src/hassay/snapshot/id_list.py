"""entities.txt and the allowlist: one id a line, with `#` comments."""

from hassay.base.errors import CannotRun
from hassay.ha.domains import ENTITY_ID


def parse_id_list(name: str, text: str) -> dict[str, int]:
    """Each id, with the number of its line."""
    ids: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        entry = line.partition("#")[0].strip().lower()
        if not entry:
            continue
        if not ENTITY_ID.fullmatch(entry):
            raise CannotRun(
                f"{name}:{number}: {entry[:60]!r} is not an entity id; "
                "write one id a line, such as light.hall"
            )
        ids.setdefault(entry, number)
    return ids
