"""The speeds that hassay is held to, and the table of how it stands against them."""

from dataclasses import dataclass, field


@dataclass
class Target:
    work: str
    most: float = float("inf")
    least: float = 0
    ratios: list[float] = field(default_factory=list)

    def judge(self, what: str, ratio: float) -> bool:
        """Prints a ratio beside the target, and says whether it holds."""
        self.ratios.append(ratio)
        verdict = "met   " if self._holds(ratio) else "MISSED"
        print(f"{verdict}  {what}: {ratio:.2f} ({self._limit})", flush=True)
        return self._holds(ratio)

    def row(self) -> str:
        ends = dict.fromkeys(f"{end(self.ratios):.2f}" for end in (min, max))
        met = f"{sum(map(self._holds, self.ratios))} of {len(self.ratios)}"
        return f"| {self.work} | {' to '.join(ends)} | {self._limit} | {met} |"

    def _holds(self, ratio: float) -> bool:
        return self.least <= ratio <= self.most

    @property
    def _limit(self) -> str:
        return f"at least {self.least:.3g}" if self.least else f"at most {self.most:.3g}"


CHECK = Target("`check` with every tier, after an edit to one automation", most=1)
STATIC = Target("Tiers 0, 2 and 3, likewise", most=0.25)
BEHAVIOUR = Target("200 behaviour tests on one core, times the peer's speed", least=10)
WATCH = Target("`test --watch`, from a save to the results of the tests it can affect", most=0.2)
DIFF = Target("`diff` on a change to one automation", most=3)
STRESS = Target("`stress`", most=10)
TENFOLD = {
    command: Target(f"`{command}` on ten times the home, against once", most=12)
    for command in ("check", "diff", "stress")
}


def judged(what: str, ratio: float, *, most: float = float("inf"), least: float = 0) -> bool:
    """For a target that is not in the table."""
    return Target(what, most, least).judge(what, ratio)


def table() -> str:
    """Of those that have been measured."""
    every = (CHECK, STATIC, BEHAVIOUR, WATCH, DIFF, STRESS, *TENFOLD.values())
    rows = [target.row() for target in every if target.ratios]
    head = ["| Work | Ratio | Target | Met |", "|---|---|---|---|"]
    return "\n".join(head + rows) if rows else ""
