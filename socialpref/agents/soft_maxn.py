"""The soft-maxⁿ agent."""

from dataclasses import dataclass

from socialpref.agents.composed import ComposedAgent, composed_of
from socialpref.agents.search import Viewpoint
from socialpref.agents.typed import TypedSearch
from socialpref.rules.state import State
from socialpref.search.method import Method
from socialpref.search.soft import SoftMaxn


@dataclass(kw_only=True, eq=False)
class SoftMaxnSearch(TypedSearch):
    def _method(self, state: State, view: Viewpoint) -> Method:
        rows = self._type_rows(view)
        return self._keep(rows.tobytes(), lambda: SoftMaxn(state.game, state.mover, rows))


@composed_of(SoftMaxnSearch)
class SoftMaxnAgent(ComposedAgent):
    """Relies on an opponent's preference only where all of its types share it."""
