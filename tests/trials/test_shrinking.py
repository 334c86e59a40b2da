"""The one shrinker."""

from random import Random

from hassay.trials.shrinking import shrink


def test_it_keeps_just_what_is_needed_and_stays_within_its_tries():
    for chance in map(Random, range(200)):
        items = list(range(chance.randint(0, 40)))
        needed = sorted(chance.sample(items, min(len(items), chance.randint(0, 4))))
        assert shrink(items, set(needed).issubset, 100) == needed
        asked = []

        def still_shows(kept, asked=asked, needed=needed):
            asked.append(kept)
            return set(needed).issubset(kept)

        assert set(needed) <= set(shrink(items, still_shows, 3))
        assert len(asked) <= 3


def test_of_several_that_would_do_it_keeps_the_first():
    assert shrink("abcdef", lambda kept: bool({"b", "e"} & set(kept)), 100) == ["b"]
