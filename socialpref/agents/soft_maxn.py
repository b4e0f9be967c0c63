"""The soft-maxⁿ agent."""

from dataclasses import dataclass

from socialpref.agents.typed import TypedAgent
from socialpref.rules.state import State
from socialpref.search.method import Method
from socialpref.search.soft import SoftMaxn


@dataclass(kw_only=True, eq=False)
class SoftMaxnAgent(TypedAgent):
    """Relies on an opponent's preference only where all of its types share it."""

    def _method(self, state: State) -> Method:
        rows = self._type_rows()
        return self._keep(rows.tobytes(), lambda: SoftMaxn(state.game, state.mover, rows))
