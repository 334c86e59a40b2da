"""The same input gives the same ids and the same random choices."""

import random
import time

from hassay.engine import patches

_IDS = random.Random()


def replace_id_source() -> None:
    """Must run before Home Assistant is imported. The C original has a clock of its own."""
    import ulid_transform

    def ulid_at_time(timestamp: float) -> str:
        return ulid_transform.bytes_to_ulid(int(timestamp * 1000).to_bytes(6) + _IDS.randbytes(10))

    patches.replace("ulid_transform:ulid_at_time", ulid_at_time)
    patches.replace("ulid_transform:ulid_now", lambda: ulid_at_time(time.time()))


def seed(stage: str) -> None:
    random.seed(stage)
    _IDS.seed(stage)
