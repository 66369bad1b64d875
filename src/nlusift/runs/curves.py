"""A run's training curves on their way to a tracker: live while a fit runs, and from the store otherwise."""

from collections.abc import Callable, Mapping

from nlusift.runs.stages.base import Curve

FINAL = "final"
"""The second name of the curve of the model that is scored. It is the same in every arm, so that arms overlay."""

Listener = Callable[[Mapping[str, float], bool], None]
"""Takes one step's or epoch's values as `FIT/NAME`, and whether they are live."""


class Curves:
    def __init__(self, listener: Listener, final: str | None) -> None:
        """`final` names the fit that will give the scored model, where that is known in advance."""
        self._listener, self._final = listener, final
        self._seen: dict[str, Curve] = {}

    def live(self, fit: str, values: Mapping[str, float]) -> None:
        self._seen.setdefault(fit, []).append(dict(values))
        self._tell(values, self._names(fit), live=True)

    def to_store(self, curves: Mapping[str, Curve]) -> dict[str, Curve]:
        """A stage's curves, with the steps that were seen live."""
        return {fit: self._seen.get(fit, curve) for fit, curve in curves.items()}

    def replay(self, curves: Mapping[str, Curve]) -> None:
        for fit, curve in curves.items():
            if fit not in self._seen:
                self._seen[fit] = curve
                for values in curve:
                    self._tell(values, self._names(fit), live=False)

    def settle(self, curves: Mapping[str, Curve]) -> None:
        """Give the last of these curves its second name, unless one has it."""
        if self._final not in self._seen and curves:
            for values in list(curves.values())[-1]:
                self._tell(values, [FINAL], live=False)

    def _names(self, fit: str) -> list[str]:
        return [fit, FINAL] if fit == self._final else [fit]

    def _tell(self, values: Mapping[str, float], names: list[str], *, live: bool) -> None:
        self._listener({f"{name}/{key}": value for name in names for key, value in values.items()}, live)
