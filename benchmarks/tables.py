"""Prints Markdown tables a row at a time, as a row may take minutes to measure."""


def heading(title: str, *columns: str) -> None:
    """Begin a table."""
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    """Add to the table."""
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
