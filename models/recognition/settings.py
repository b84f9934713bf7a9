"""What a user sets for each label, and the spotter's rules that follow from it."""

import logging
import math
from collections.abc import Iterable, Mapping
from typing import Annotated

import msgspec

from kinact.drivers.errors import KinactError
from kinact.models.recognition.model import Model
from kinact.models.recognition.spotter import OPENING, Rule

log = logging.getLogger(__name__)

#: Sensitivity 1 and 0 move the log-odds of a threshold down and up by this much.
SENSITIVITY_RANGE = 3.0
#: The seconds for which a pose must be held, unless the user says otherwise.
HOLD = 0.3

_Seconds = Annotated[float, msgspec.Meta(ge=0, le=86_400)]


class LabelSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`off` silences a label. `cooldown` is the seconds in which it does not fire again for one person.

    `hold` is the seconds for which a held pose must be kept before it fires.
    """

    off: bool = False
    cooldown: _Seconds = 0.0
    hold: _Seconds = HOLD


#: For each combination of inputs, a rule for each label.
type Rules = Mapping[frozenset[str], list[Rule]]


def rules_for(model: Model, sensitivity: Mapping[str, float], settings: Mapping[str, LabelSettings]) -> Rules:
    """Sensitivity runs from 0 (fewest false events) to 1 (fewest misses). `*` is for labels that are not named."""
    for value in sensitivity.values():
        if not 0 <= value <= 1:
            raise KinactError(f"A sensitivity must lie between 0 and 1, not {value}.")

    def rule(index: int, inputs: str) -> Rule:
        owner = model.owner(index)
        gesture, own = model.gestures[index], owner.thresholds.get(inputs) or owner.thresholds["skeleton"]
        chosen = settings.get(gesture.label, settings.get("*", LabelSettings()))
        odds = math.exp(
            SENSITIVITY_RANGE * (1 - 2 * sensitivity.get(gesture.label, sensitivity.get("*", 0.5)))
        )
        threshold = math.inf if chosen.off else own * odds / (own * odds + 1 - own)
        return Rule(
            own,
            threshold,
            gesture.lead,
            chosen.hold * gesture.held,
            chosen.cooldown,
            OPENING * (owner.stages > 1),
        )

    return {
        frozenset(inputs.split("+")): [rule(index, inputs) for index in range(len(model.gestures))]
        for inputs in model.thresholds
    }


def report_unknown(model: Model, *named: Iterable[str]) -> None:
    """Warn of settings for labels that the model lacks. They are no error, as the model may have been replaced."""
    if unknown := sorted(set().union(*named).difference(model.labels, "*")):
        log.warning(
            "The settings for %s have no effect: the model's labels are %s.",
            *(", ".join(map(repr, unknown)), ", ".join(model.labels)),
        )
