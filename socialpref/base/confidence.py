"""How many standard errors a 95% interval reaches to either side."""

Z_95 = 1.959963984540054
ONE_SIDED_Z_95 = 1.6448536269514722


def t_95(units: int) -> float:
    """Student's, for an error that was estimated from so many independent units."""
    from scipy.special import stdtrit

    return float(stdtrit(units - 1, 0.975))
