"""Writes the files of docs/tutorials/experiment.md, from made-up people of known preferences."""

from pathlib import Path

import numpy as np
import pandas as pd

PEOPLE = 60


def choose(utilities, rng):
    """By the logit rule: the best option, once each has had some Gumbel noise."""
    return int(np.argmax(utilities + rng.gumbel(size=len(utilities))))


def dictator(rng):
    """CES with rho −0.5. The share on oneself is 0.8 on average, and 0.65 if watched."""
    for subject in range(1, PEOPLE + 1):
        is_watched = subject % 2
        odds = np.exp(rng.normal(np.log(0.65 / 0.35 if is_watched else 0.8 / 0.2), 0.3))
        for endowment, multiplier in [(e, m) for e in (10, 20) for m in (0.5, 1, 2, 3)]:
            gifts = np.arange(endowment + 1)
            mine, theirs = 1 + endowment - gifts, 1 + multiplier * gifts
            value = ((odds * mine**-0.5 + theirs**-0.5) / (1 + odds)) ** -2
            arm = "watched" if is_watched else "private"
            gave = choose(2 * value, rng)
            yield {
                "subject": subject,
                "arm": arm,
                "endowment": endowment,
                "multiplier": multiplier,
                "gave": gave,
            }


def ultimatum(rng):
    """Responders with envy alpha of 0.8 ± 0.3, who each answer every offer up to half the pie."""
    for responder in range(1, PEOPLE + 1):
        alpha = rng.normal(0.8, 0.3)
        for offer in range(1, 11):
            accepts = choose(np.array([0, 0.7 * (offer - alpha * (20 - 2 * offer))]), rng)
            yield {"responder": responder, "offer": offer, "answer": ["reject", "accept"][accepts]}


def public_goods(rng):
    """Groups of four. The weight on each other member is 0.1, plus 0.04 for each token that the
    others put in, on average, in the last period.
    """
    for group in range(1, 25):
        mpcr, last = [0.3, 0.5, 0.7][group % 3], rng.uniform(0, 20, 4)
        for period in range(1, 7):
            slopes = mpcr - 1 + (0.1 + 0.04 * last) * 3 * mpcr
            given = np.array([choose(0.3 * slope * np.arange(21), rng) for slope in slopes])
            last = (given.sum() - given) / 3
            for seat, tokens in enumerate(given):
                place = {"Period": period, "Group": group, "Subject": 4 * group - 3 + seat}
                yield place | {"MPCR": mpcr, "Contribution": tokens, "GroupTotal": given.sum()}


if __name__ == "__main__":
    for make in dictator, ultimatum, public_goods:
        path = Path(__file__).with_name(f"{make.__name__.replace('_', '-')}.csv")
        pd.DataFrame(make(np.random.default_rng(0))).to_csv(path, index=False)
