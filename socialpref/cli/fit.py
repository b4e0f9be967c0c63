"""``socialpref fit``: from game logs or choice tables to an orientation matrix."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from socialpref.base import parallel
from socialpref.base.errors import InputError, SpecError, warn
from socialpref.base.text import printable
from socialpref.cli import console, inputs, options, pictures
from socialpref.files import check_can_write, replacing

if TYPE_CHECKING:
    from socialpref.inference import Choices, Estimator, Fit, GroupBias, PairRanking
    from socialpref.inference.data.shards import Shards
    from socialpref.logs import Skipped

_SKIPPED_TO_SHOW = 10


def fit(
    *,
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE…", help="Game logs or choice tables; folders, globs or -."),
    ],
    estimator: Annotated[
        str, typer.Option(help="How to estimate, such as bayes:drift=auto.")
    ] = "logit",
    by: inputs.Player = inputs.By.NAME,
    per_game: Annotated[bool, typer.Option("--per-game", help="Fit each game alone.")] = False,
    pairs: Annotated[
        bool, typer.Option("--pairs", help="Rank the pairs who favour each other.")
    ] = False,
    fdr: Annotated[
        float, typer.Option(help="The share of false flags that --pairs allows.")
    ] = 0.05,
    groups: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Names and their groups: do players favour their own?"),
    ] = None,
    game: Annotated[
        str | None, typer.Option(help="The game, for logs that do not or may not name it.")
    ] = None,
    flags: inputs.TableFlags,
    encoding: inputs.Encoding = None,
    strict: inputs.Strict = False,
    details: Annotated[
        bool, typer.Option("--details", help="Add what was allowed for, and the model's check.")
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the moves that most support the weights.")
    ] = False,
    test: inputs.Tests = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="SPEC", help="Another estimator, for a likelihood ratio."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the fit here: a table if .csv or .tex, else JSON."),
    ] = None,
    outputs: pictures.Outputs,
    workers: options.Workers,
    cache: options.Cache = None,
    as_json: options.Json = False,
) -> None:
    """Work out how much each player weighs each score, from the moves that they chose."""
    from socialpref.inference import make_estimator
    from socialpref.inference.estimators.logit import cluster_alike
    from socialpref.inference.results.fit_file import json_text
    from socialpref.inference.results.publishing import WRITERS

    if per_game and (pairs or groups):
        flag = "--pairs" if pairs else "--groups"
        raise SpecError(f"{flag} compares many games, so it does not go with --per-game")
    wanted = pictures.Pictures(outputs, out)
    if per_game and (wanted or explain):
        raise SpecError("--report, --plot and --explain show one fit, so not with --per-game")
    if per_game and (test or against):
        raise SpecError("--test and --against are about one fit, so not with --per-game")
    if pairs:
        from socialpref.inference.analyses.collusion import check_fdr

        check_fdr(fdr)
    model, rivals = make_estimator(estimator), [*map(make_estimator, against or ())]
    cluster_alike([model, *rivals])
    if out is not None:
        check_can_write(out, overwrite=outputs.overwrite)
    group_of = groups and _read_groups(groups)
    source = inputs.Source(files, by, game, flags, encoding, strict, workers, cache)
    data = source.read(model)
    _report_skipped(data.sample.skipped)

    if pairs and not any([as_json, out, wanted, details, explain, test, against, groups]):
        _show_pairs(model.partial_fit(data, **workers._asdict()), data.sample, fdr)
        return
    with ExitStack() as stack:
        saved = None if out is None else stack.enter_context(replacing(out))
        is_table = out is not None and out.suffix.lower() in WRITERS
        others, results = [_fit(rival, data, workers) for rival in rivals], []
        for result in (
            _fit_each_game(model, data.whole(), workers)
            if per_game
            else [_fit(model, data, workers)]
        ):
            result = result.with_tests(test or (), others)
            if group_of:
                result = result.with_groups(_group_bias(model, group_of))
            if pairs:
                result = result.with_ranking(_ranking(model, fdr))
            if wanted or explain:
                from socialpref.report.study import Study

                study = Study(result, model)
                result = study.explained() if explain else result
            if is_table:
                results.append(result)
            json_file = None if is_table else saved
            for piece in json_text(result) if as_json or json_file else ():
                if json_file:
                    json_file.write(piece.encode())
                if as_json:
                    console.write(piece)
            if not as_json:
                title = f"{result.sections.source}\n" if per_game else ""
                console.show(title + result.summary(details=details) + "\n" * per_game)
                if explain:
                    console.show(study.explanation())
            if saved is None and not console.is_read():
                break
        if out and saved and is_table:
            saved.writelines(map(str.encode, WRITERS[out.suffix.lower()]([*results, *others])))
    if wanted:
        wanted.save(study, files)


def _report_skipped(skipped: Sequence["Skipped"]) -> None:
    for entry in skipped[:_SKIPPED_TO_SHOW]:
        warn(f"skipped {entry}")
    if len(skipped) > _SKIPPED_TO_SHOW:
        warn(f"skipped {len(skipped) - _SKIPPED_TO_SHOW:,} more; --json lists them all")


def _fit(model: "Estimator", data: "Shards", workers: options.Workers) -> "Fit":
    if not data.free:
        raise InputError("nothing to fit: no player ever had more than one option")
    with console.progress("Fitting"):
        result = model.partial_fit(data, **workers._asdict()).result_
    for message in result.warnings:
        warn(message)
    return result


def _fit_each_game(
    model: "Estimator", choices: "Choices", workers: options.Workers
) -> Iterator["Fit"]:
    from socialpref.inference.analyses.per_game import fit_each_game

    for message in choices.warnings:
        warn(message)
    warned = 0
    with console.progress("Fitting games", choices.games) as advance:
        for result in fit_each_game(model, choices, parallel.Workers(*workers)):
            warned += bool(result.warnings)
            if result.warnings and warned == 1:
                warn(f"{result.sections.source}: {result.warnings[0]}")
            yield result
            advance(1)
    if warned > 1:
        warn(f"the fits of {warned - 1:,} more games have warnings; --json lists them")


def _show_pairs(model: "Estimator", choices: "Choices", fdr: float) -> None:
    from socialpref.inference.analyses.collusion import findings_alone
    from socialpref.inference.data.names import lookalikes
    from socialpref.inference.results import notices
    from socialpref.inference.results.reading import beside_a_ranking

    for message in (*choices.warnings, *lookalikes(choices.players)):
        warn(message)
    if choices.votes:
        console.show(f"{notices.candidates(choices.votes)}\n")
    console.show(_ranking(model, fdr).summary())
    with console.progress("Testing each direction"):
        lines = beside_a_ranking(findings_alone(model))
    if lines:
        console.show("\n".join(["", *map(printable, lines)]))


def _ranking(model: "Estimator", fdr: float) -> "PairRanking":
    from socialpref.inference import rank_pairs

    with console.progress("Ranking pairs"):
        return rank_pairs(model, fdr)


def _read_groups(path: Path) -> dict[str, str]:
    from socialpref.tables.groups import read_groups

    return read_groups(path)


def _group_bias(model: "Estimator", group_of: dict[str, str]) -> "GroupBias":
    from socialpref.inference import group_bias

    with console.progress("Comparing groups"):
        return group_bias(model, group_of)
