"""Checks a subscriber's messages against what docs/messages.md promises of `progress/` and `posture/`."""

from collections import Counter

from kinact.client import Action, Posture, Presence, Progress

TOPICS = ("action", "progress", "posture", "person", "status")


class Contract:
    """Follows one run from its start. `counts` has each stage and posture, and `breaches` each broken promise."""

    def __init__(self):
        self.counts, self._breaches = Counter(), Counter()
        #: For each open action its person, its label and whether it has fired, and each person's posture.
        self._open, self._postures = {}, {}
        self._newest = 0

    @property
    def breaches(self):
        return self._breaches + Counter({"a begin without an end": len(self._open)})

    def follow(self, message):
        match message:
            case Progress(stage="begin"):
                self._expect(message.id > self._newest, "an id used twice")
                self._newest = message.id
                self._open[message.id] = (message.person, message.label, False)
            case Action():
                self._expect(
                    self._open.get(message.id) == (message.person, message.label, False), "a stray action"
                )
                self._open[message.id] = (message.person, message.label, True)
            case Progress(stage="update"):
                self._expect(message.id in self._open, "a stray update")
            case Progress():
                expected = (message.person, message.label, message.stage == "end")
                self._expect(self._open.pop(message.id, None) == expected, f"a wrong {message.stage}")
            case Posture():
                before = self._postures.get(message.person, message.posture)
                self._expect(before != message.posture, "a posture that is no change, or nobody's")
                self._postures[message.person] = message.posture
                self.counts["posture"] += 1
            case Presence(event="enter"):
                self._postures[message.person] = None
            case Presence():
                self._postures.pop(message.person, None)
                self._expect(
                    all(p != message.person for p, *_ in self._open.values()), "a leave before an end"
                )
        if isinstance(message, Progress):
            self.counts[message.stage] += 1

    def __str__(self):
        counts = self.counts
        broken = ", ".join(f"{count} x {what}" for what, count in self.breaches.items())
        return broken or f"{counts['begin']} begun, {counts['end']} ended, {counts['cancel']} cancelled"

    def _expect(self, holds, breach):
        self._breaches[breach] += not holds
