"""One person's posture over time."""

import math
from typing import TYPE_CHECKING, NamedTuple

from numpy.typing import NDArray

from kinact.drivers.frame import Frame, Person
from kinact.models.perception.posture import cues
from kinact.models.perception.posture.cues import (
    BRIEF,
    LASTING,
    LEGS,
    PASSING,
    PLAIN,
    Body,
    Cue,
    Name,
    Outline,
    rise,
)
from kinact.models.perception.posture.vertical import Vector, Vertical

if TYPE_CHECKING:
    from kinact.models.perception.segmentation.floor import Floor

#: Seconds between two looks while a posture holds, and while it may be changing.
SLOW, QUICK = 0.19, 0.09
#: The most seconds that a cue must last, by the posture before it. Only from standing can it be a squat.
PATIENCE = {None: BRIEF, "standing": LASTING, "sitting": PASSING, "lying": PASSING}
#: The most seconds that one look counts for, so that no single frame decides.
LONGEST_LOOK = 0.2
#: A joint with more confidence is in view. One with just this much is a tracker's reasonable guess.
INFERRED = 0.5
#: Metres by which the hips at least rise or sink between standing and any other posture, and usually do.
LEAST_RISE, USUAL_RISE = 0.12, 0.25
#: No squat or stoop lowers the hips by this many metres.
FALLEN = 0.6
#: Whoever has gone this many metres without sinking is on their feet.
WALKED = 0.8
#: Someone's height is a mean over about this many looks, so that raised hands and stoops count for little.
STATURE_LOOKS = 50
#: The side, in pixels, of the grid on which a person's depth is sampled, and the fewest samples to go by.
GRID, MIN_POINTS = 24, 20


class PostureChange(NamedTuple):
    """A new posture, and the head's height above the floor in metres if that is known."""

    posture: Name
    height: float | None


class PostureTracker:
    """Believes a posture once the cues have agreed on it for long enough, and keeps it until then.

    `vertical` is shared by all who are in view of one sensor.
    """

    def __init__(self, vertical: Vertical) -> None:
        self.posture: Name | None = None
        #: The head's height above the floor at the latest look, in metres, if the floor is known.
        self._height: float | None = None
        self._vertical = vertical
        self._looked = self._due = -math.inf
        self._candidate: Name | None = None
        self._evidence = 0.0
        #: Where the hips are, and where they were when the posture was plain.
        self._place: Vector | None = None
        self._anchor: Vector | None = None
        self._stature: float | None = None

    def update(self, frame: Frame, person: Person, floor: Floor | None) -> PostureChange | None:
        """The posture, if it has just changed or become known."""
        if frame.time < self._due:
            return None
        elapsed, self._looked = min(frame.time - self._looked, LONGEST_LOOK), frame.time
        self._height = None
        cue = self._look(frame, person, floor)
        self._due = frame.time + (SLOW if cue and cue[0] == self.posture else QUICK)
        if cue is None:
            self._evidence = max(self._evidence - elapsed / PASSING, 0.0)
            return None
        name, seconds = cue
        if name != self._candidate:
            self._candidate, self._evidence, elapsed = name, 0.0, QUICK
        if name == self.posture:
            return None
        self._evidence += elapsed / min(seconds, PATIENCE[self.posture])
        if self._evidence < 1 and not (self.posture is None and seconds == PLAIN):
            return None
        self.posture, self._anchor = name, self._place
        return PostureChange(name, self._height)

    def _look(self, frame: Frame, person: Person, floor: Floor | None) -> Cue | None:
        cue = None if person.joints is None else self._from_skeleton(person, person.joints, floor)
        if floor is None or (outline := _outline(frame, person, floor)) is None:
            return cue
        # Pixels outrank joints on the floor, where trackers are at their worst.
        on_the_floor = outline.top < cues.ON_THE_FLOOR
        if person.joints is None or on_the_floor:
            self._height = outline.top
        if person.joints is None or on_the_floor or (cue is None and self.posture is None):
            cue = cues.from_outline(outline, self._stature)
        if cue and cue[0] == "standing":
            stature = self._stature or outline.top
            self._stature = stature + (outline.top - stature) / STATURE_LOOKS
        return cue

    def _from_skeleton(self, person: Person, joints: NDArray, floor: Floor | None) -> Cue | None:
        legs, knees, ankles = LEGS, True, True
        if person.confidence is not None:
            sure = person.confidence.tolist()
            if knees := bool(seen := [leg for leg in LEGS if sure[leg[1]] > INFERRED]):
                legs = seen[0], seen[-1]
                ankles = min(sure[legs[0][2]], sure[legs[1][2]]) >= INFERRED
        body = Body(joints.tolist(), legs)
        self._place = body.hips
        if floor:
            up = floor.up.tolist()
            self._height = rise((0, 0, 0), body.head, up) + floor.height
        else:
            if knees and ankles:
                self._vertical.observe(body.ankles, body.neck, body.length)
            up = self._vertical.up

        cue = None
        if knees:
            cue = cues.from_legs(body, up) if ankles else cues.from_thighs(body, up)
        elif floor is None:
            return self._from_movement(body, up)
        if floor:
            height = rise((0, 0, 0), body.hips, up) + floor.height
            if not knees or (cue and cues.is_impossible(cue[0], body, up, height)):
                cue = cues.from_hips(body, up, height)
        return cue and self._checked(cue, body, up)

    def _checked(self, cue: Cue, body: Body, up: Vector) -> Cue | None:
        """The cue, weakened if the hips have not risen to match: trackers let a sitter's legs hang straight."""
        risen = rise(self._anchor or body.hips, body.hips, up)
        if cue[0] == self.posture:
            if self.posture == "standing" or risen <= 0:
                self._anchor = body.hips
        elif cue[0] == "standing" and self.posture and risen < LEAST_RISE:
            upright = cues.uprightness(body.hips, body.neck, up) > cues.LYING_TRUNK
            return ("standing", PASSING) if upright else None
        return cue

    def _from_movement(self, body: Body, up: Vector) -> Cue | None:
        """With neither legs nor floor, all that tells is how the hips have moved since the posture was plain."""
        anchor = self._anchor = self._anchor or body.hips
        risen, low = rise(anchor, body.hips, up), self.posture in ("sitting", "lying")
        upright = cues.uprightness(body.hips, body.neck, up) > cues.LYING_TRUNK
        # Stairs, or a tilt that is not known, also lower the hips, but over a longer way than sitting down.
        far = WALKED if not low and risen > -LEAST_RISE else 2 * WALKED
        if upright and cues.level_distance(anchor, body.hips, up) > far:
            if self.posture == "standing":
                self._anchor = body.hips
            return "standing", PLAIN
        if risen > USUAL_RISE:
            return "standing", PLAIN if low else BRIEF  # It may be a jump.
        if low or risen < -USUAL_RISE:
            return ("sitting", PASSING) if upright else ("lying", PLAIN if risen < -FALLEN else PASSING)
        return None


def _outline(frame: Frame, person: Person, floor: Floor) -> Outline | None:
    mask, depth, lens = person.mask, frame.depth, frame.intrinsics
    if mask is None or depth is None or lens is None:
        return None
    step = 1 + min(mask.pixels.shape) // GRID
    rows, columns = mask.pixels[::step, ::step].nonzero()
    rows, columns = step * rows + mask.top, step * columns + mask.left
    points = lens.unproject(columns, rows, depth[rows, columns] / 1000)
    points = points[points[:, 2] > 0]
    return Outline.of(points, floor.up, floor.height) if len(points) >= MIN_POINTS else None
