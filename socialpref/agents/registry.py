"""From a spec, a class or an object to an Agent."""

from collections.abc import Callable
from typing import Any

from socialpref.agents.base import Agent
from socialpref.agents.composed import agent_for
from socialpref.agents.search import Search
from socialpref.agents.simple import PlainAgent
from socialpref.base.errors import SpecError
from socialpref.base.imports import import_object
from socialpref.base.specs import Registry, Spec, build

_BUILT_IN = {
    "brs": "best_reply:BestReplyAgent",
    "grudge": "changing:GrudgeHolder",
    "maxn": "sos:MaxnAgent",
    "mcts": "mcts:MctsAgent",
    "mp-mix": "mp_mix:MpMixAgent",
    "paranoid": "sos:ParanoidAgent",
    "planner": "planner:Planner",
    "prob-maxn": "prob_maxn:ProbMaxnAgent",
    "python": "simple:PlainAgent",
    "random": "simple:RandomAgent",
    "reciprocator": "changing:Reciprocator",
    "social": "sos:SocialAgent",
    "soft-maxn": "soft_maxn:SoftMaxnAgent",
    "sos": "sos:SosAgent",
    "switcher": "changing:SideSwitcher",
}
AGENTS: Registry[Callable[..., Any]] = Registry(
    "agent", {name: f"{__package__}.{target}" for name, target in _BUILT_IN.items()}
)


def make_agent(agent: Any, /, **options: Any) -> Agent:
    """Make an agent from a spec such as ``"sos:depth=2,belief=bayes"``.

    Keyword arguments add to the spec, and may be objects: ``make_agent("sos", belief=fit)``.
    An ``Agent`` is returned as it is. A subclass of ``Search`` is given a row and a belief, and
    any other class or object with ``choose(state)`` is wrapped.
    """
    if isinstance(agent, str):
        spec = Spec.parse(agent)
        options = {**spec.options, **options}
        if spec.name != "python":
            return _build(AGENTS.load(spec.name), spec.name, options)
        if "class" not in options:
            raise SpecError("python needs class=MODULE_OR_FILE.Class")
        agent = import_object(options.pop("class"))
    if isinstance(agent, type):
        return _build(agent, agent.__name__, options)
    if isinstance(agent, Agent):
        if options:
            raise SpecError("options go with a spec, not with an agent that is already made")
        return agent
    return PlainAgent(agent, **options)


def _build(factory: Callable[..., Any], label: str, options: dict[str, Any]) -> Agent:
    if isinstance(factory, type) and issubclass(factory, Search):
        factory = agent_for(factory)
    if isinstance(factory, type) and issubclass(factory, Agent):
        return build(factory, Spec(label, options))
    name = options.pop("name", None)
    made = build(factory, Spec(label, options))
    if not isinstance(made, Agent):
        return PlainAgent(made, name)
    made.name = name or made.name
    return made
