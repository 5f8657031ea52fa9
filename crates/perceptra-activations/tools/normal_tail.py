"""Prints the coefficients in src/normal.rs. Needs mpmath."""

import mpmath as mp

mp.mp.dps = 60
PIVOT = 4


def smooth_part(u):
    """Phi(-a) * exp(a^2 / 2) * (PIVOT + a), where u = (PIVOT - a) / (PIVOT + a)."""
    a = PIVOT * (1 - u) / (1 + u)
    return mp.ncdf(-a) * mp.exp(a * a / 2) * (PIVOT + a)


# Past `reach`, exp(-a^2 / 2) underflows.
for name, terms, reach in [("SINGLE", 10, 14), ("DOUBLE", 22, 39)]:
    lowest = mp.mpf(PIVOT - reach) / (PIVOT + reach)
    highest_first, error = mp.chebyfit(smooth_part, [lowest, 1], terms, error=True)
    coefficients = ", ".join(f"{float(c):_}" for c in reversed(highest_first))
    print(f"/// Within {float(error):.0e} of the smooth part.")
    print(f"const {name}: [f64; {terms}] = [{coefficients}];")
