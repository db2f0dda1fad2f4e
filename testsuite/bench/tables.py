"""Plain-text tables of figures, and of targets with their verdicts."""

from dataclasses import dataclass

from trials import spread


@dataclass
class Target:
    """A series whose median must be at most LIMIT, or at least LIMIT."""

    text: str
    values: dict
    limit: float
    at_least: bool = False
    headline: bool = False  # see the word `headline`

    def holds(self, value):
        return value >= self.limit if self.at_least else value <= self.limit


def number(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"


def cell(values, scale=1):
    """The median, and half the distance between the quartiles as a share of it."""
    found = spread(values)
    if not found:
        return "-"
    if len(values) == 1 or not found.median:
        return number(found.median * scale)
    noise = (found.high - found.low) / 2 / abs(found.median)
    return f"{number(found.median * scale)} ~{noise:.0%}"


def print_table(title, heading, rows):
    """The first column is text.  Rows that hold no figure are left out."""
    rows = [heading, *(row for row in rows if set(row[1:]) != {"-"})]
    if len(rows) == 1:
        return
    widths = [max(map(len, column)) for column in zip(*rows)]
    print(f"\n{title}\n")
    for first, *rest in rows:
        print(" ", first.ljust(widths[0]), *map(str.rjust, rest, (w + 1 for w in widths[1:])))


def print_targets(title, targets):
    rows = []
    for target in targets:
        found = spread(target.values)
        if not found:
            continue
        verdict = "met" if target.holds(found.median) else "MISSED"
        if target.holds(found.low) != target.holds(found.high):
            verdict += "?"
        quartiles = f"{number(found.low)} to {number(found.high)}"
        rows.append([target.text, number(found.median),
                     quartiles if len(target.values) > 1 else "-",
                     f"{'>=' if target.at_least else '<='} {target.limit:g}", verdict])
    print_table(f"{title} (?: the target lies between the quartiles)",
                ["", "median", "quartiles", "target", "verdict"], rows)
