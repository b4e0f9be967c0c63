"""How ``--help`` shows a command: its flags by topic, and no names of Python types."""

from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

_TOPICS = {
    "Reading files": "by game encoding strict table separator header",
    "Choice tables and votes": "votes payoffs columns actions define where decimal skip_broken",
    "Output": "details explain out report plot overwrite as_json as_csv",
    "Large jobs": "jobs scheduler cache resume",
}
_TOPIC_OF = {flag: topic for topic, flags in _TOPICS.items() for flag in flags.split()}


def _without_a_type(flag: Any) -> Any:
    flag.metavar = ""
    return flag


class Group(TyperGroup):
    def get_help_option(self, ctx: Any) -> Any:
        return _without_a_type(super().get_help_option(ctx))


class Command(TyperCommand):
    def __init__(self, *arguments: Any, **keys: Any) -> None:
        super().__init__(*arguments, **keys)
        self._operands: list[str] = []
        for parameter in self.params:
            if isinstance(parameter, TyperArgument):
                self._describe_operand(parameter)
            elif isinstance(parameter, TyperOption):
                name = str(parameter.name)
                parameter.rich_help_panel = _TOPIC_OF.get(name)
                parameter.metavar = "" if parameter.is_flag else parameter.metavar or name.upper()

    def get_help_option(self, ctx: Any) -> Any:
        return _without_a_type(super().get_help_option(ctx))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *self._operands]

    def _describe_operand(self, operand: TyperArgument) -> None:
        name = operand.metavar = operand.metavar or str(operand.name).upper()
        self._operands.append(name if operand.required else f"[{name}]")
        self.help, operand.hidden = f"{self.help}\n\n{name}  {operand.help}", True
