from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from hassay.base.errors import CannotRun
from hassay.client.pool import Pool, Runtime
from hassay.environments.building import uv
from support import LATEST

PLAIN = Runtime(LATEST)


def taken(pool, runtime, holder):
    with pool.take(runtime, holder) as process:
        return process


def test_a_process_is_reused_by_its_holder_or_once_released_and_only_for_its_runtime():
    with Pool() as pool:
        first = taken(pool, PLAIN, "one")
        assert taken(pool, PLAIN, "one") is first
        second = taken(pool, PLAIN, "two")
        assert second is not first
        pool.release("one")
        extra = taken(pool, Runtime(LATEST, extra_packages=("haeo",)), None)
        assert extra is not first
        assert taken(pool, PLAIN, "two") is second
        assert taken(pool, PLAIN, "three") is first
        pool.end_spares(but=PLAIN)
        assert pool.processes == [first, second]
        second.close()
        assert taken(pool, PLAIN, "two").is_alive
    assert not pool.processes and not first.is_alive
    with pytest.raises(CannotRun, match="the run has ended"):
        taken(pool, PLAIN, "one")


def test_closing_lets_no_thread_go_on_installing_for_its_engine():
    pool, both = Pool(), Barrier(2, timeout=120)

    def install():
        with pool.take(PLAIN, "one"):
            both.wait()
            both.wait()
            uv("--version")

    with ThreadPoolExecutor() as threads:
        installing = threads.submit(install)
        both.wait()
        pool.close()
        both.wait()
        assert str(installing.exception()) == "the run has ended"
