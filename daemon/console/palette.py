"""People's colours."""

from collections.abc import Iterable

#: Those of the first row are the easiest to tell apart. The second is for a crowd.
CLEAREST = ("#2dd4bf", "#fbbf24", "#a78bfa", "#f472b6", "#60a5fa", "#a3e635")
FURTHER = ("#f87171", "#e2e8f0", "#c99a6b", "#22a55b", "#e879f9", "#fb7a1e")


class Palette:
    """Gives people who are seen together different colours, which they keep while they stay."""

    def __init__(self) -> None:
        #: Who last had each colour, from the one that has been free the longest.
        self._owners: dict[str, int | None] = dict.fromkeys(CLEAREST + FURTHER)

    def assign(self, people: Iterable[int]) -> dict[int, str]:
        ids = list(dict.fromkeys(people))
        colours = {id: colour for colour, id in self._owners.items() if id is not None and id in ids}
        free = sorted(
            (colour for colour in self._owners if colour not in colours.values()), key=FURTHER.count
        )
        for id in ids:
            if id not in colours and free:
                colours[id] = free.pop(0)
            if id in colours:
                del self._owners[colours[id]]
                self._owners[colours[id]] = id
        return {id: colours.get(id) or FURTHER[id % len(FURTHER)] for id in ids}
