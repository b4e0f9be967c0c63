"""The figures of the social relations model, in the user's units."""

from dataclasses import replace

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.confidence import Z_95
from socialpref.inference.data.roles import EVERYONE, OTHER, SELF
from socialpref.inference.results import notices
from socialpref.inference.results.estimates import label_of
from socialpref.inference.results.parameters import PAIR_RECIPROCITY, Label, Parameter, Parameters
from socialpref.inference.results.report import Report
from socialpref.inference.solvers.hierarchy.common import population_report
from socialpref.inference.solvers.hierarchy.network import GIVER, OTHERS, OWN, RECEIVER
from socialpref.inference.solvers.hierarchy.network_fit import NetworkFit

_ROLES = "giver", "receiver"
# Past this, reciprocity trades against sd(pair) along a curve that normal errors do not follow.
_VAGUE = 0.3
_PAIR = Label("pair")


class NetworkFigures:
    """Labels and scales what a fit of a network found."""

    def __init__(self, fit: NetworkFit) -> None:
        self._fit, self._network = fit, fit.network
        units = fit.network.design.matrix.units
        self._units = np.append(units[[0, 0]], units[fit.network.people :])

    def report(self) -> Report:
        """Return the league's means, spreads and correlations, with their errors."""
        network, posterior, errors = self._network, self._fit.posterior, self._fit.errors
        assert errors is not None
        free = np.hstack([np.zeros((len(posterior.free), network.means)), errors.root])
        error_root = np.vstack([self._fit.error_root[: network.means], free])
        mode = np.append(self._fit.effects[: network.means], posterior.free)
        here, people = self._figures(mode), posterior.spreads[0]
        on_others = people[GIVER, GIVER] + people[RECEIVER, RECEIVER] + posterior.spreads[1][0, 0]
        population = {
            label.name: (here.get(label, np.nan), here.get(label.sd(), np.nan))
            for label in self._labels
        }
        spread = np.sqrt(on_others) / self._units[OTHERS] if network.shows_pairs else np.nan
        population[OTHER] = here[Label(OTHER)], spread
        note = notices.social_relations(network.has_own)
        report = population_report(
            lambda change: self._figures(mode + change),
            error_root,
            population,
            note,
            is_settled=errors.is_settled,
        )
        sd, error = report.shared[0].table[_PAIR.sd()]
        if not network.shows_pairs:
            report |= Report([notices.one_answer_each()])
        elif error > _VAGUE * sd:
            report = replace(report, shared=[_along_the_curve(report.shared[0], error / sd)])
        return report

    @property
    def _names(self) -> tuple[str, ...]:
        return SELF, OTHER, *self._network.design.matrix.outside_columns

    @property
    def _labels(self) -> list[Label]:
        return [label_of(name, self._network.design.matrix.standardiser) for name in self._names]

    def _figures(self, point: Floats) -> dict[Label, float]:
        network, names, units = self._network, self._names, self._units
        people, dyads, _ = network.spreads
        ends = np.cumsum([network.means, people.size, dyads.size])
        means, of_people, of_dyads, _ = np.split(point, ends)
        means = means[: len(names)] / units
        if standardiser := network.design.matrix.standardiser:
            means = standardiser.to_users_terms(EVERYONE, names) @ means
        labels = self._labels
        figures = dict(zip(labels, means, strict=True))
        if not network.has_own:
            del figures[Label(SELF)]
        sds, correlations = people.figures(of_people)
        effects = [
            *((Label(role), units[OTHERS]) for role in _ROLES),
            *[(Label(SELF), units[OWN])] * network.has_own,
        ]
        effects += [(labels[2 + at], units[2 + at]) for at in network.habits]
        figures |= {label.sd(): sd / unit for (label, unit), sd in zip(effects, sds, strict=False)}
        (sd, _), (reciprocity,) = dyads.figures(of_dyads)
        figures[_PAIR.sd()] = sd / units[OTHERS]
        for later, earlier, correlation in zip(*people.pairs, correlations, strict=True):
            figures[effects[earlier][0].cor(effects[later][0])] = correlation
        if network.shows_pairs:
            return figures | {PAIR_RECIPROCITY: reciprocity}
        covariance = reciprocity * figures[_PAIR.sd()] ** 2
        unknown = dict.fromkeys([_PAIR.sd(), PAIR_RECIPROCITY], np.nan)
        return figures | unknown | {_PAIR._replace(kind="cov"): covariance}

    def effects_of(self, player: int) -> Parameters:
        """Return one person's effects as giver and as receiver, and their own habits."""
        network, unit = self._network, self._units[OTHERS]
        means, error_root = (
            network.split(each)[1][player] for each in (self._fit.effects, self._fit.error_root)
        )
        variances = self._fit.posterior.covariances[0][player].diagonal()
        errors = np.sqrt(variances + np.sum(error_root**2, axis=1))
        named = {
            Label(role): Parameter(means[at] / unit, errors[at] / unit)
            for at, role in enumerate(_ROLES)
        }
        for at, habit in enumerate(2 + network.habits, len(means) - len(network.habits)):
            whole = means[at] + self._fit.effects[habit]
            shared = np.sum((error_root[at] + self._fit.error_root[habit]) ** 2)
            error, unit = np.sqrt(variances[at] + shared), self._units[habit]
            named[Label(self._names[habit])] = Parameter(whole / unit, error / unit)
        return Parameters(named)


def _along_the_curve(shared: Parameters, log_sd_error: float) -> Parameters:
    """Only reciprocity × sd(pair)² is well known. Allow for the least sd(pair) in its interval."""
    estimate, error = shared.table[PAIR_RECIPROCITY]
    furthest = min(1, abs(estimate) * np.exp(2 * Z_95 * log_sd_error))
    wider = float(np.hypot(error, (furthest - abs(estimate)) / Z_95))
    scales = np.where([label == PAIR_RECIPROCITY for label in shared.table], wider / error, 1)
    covariance = None if shared.covariance is None else shared.covariance * np.outer(scales, scales)
    return Parameters({**shared.table, PAIR_RECIPROCITY: Parameter(estimate, wider)}, covariance)
