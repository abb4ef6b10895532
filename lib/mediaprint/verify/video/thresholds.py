"""Every figure that decides whether two videos share a segment. Raise `version` with any change of a decision."""

from dataclasses import dataclass
from typing import NamedTuple


class Standards(NamedTuple):
    """What a segment must reach. Different takes of a scene look alike, so the motion has to agree as well."""

    pairs: tuple[tuple[float, float], ...]  # of look and motion; any one pair will do
    calm_look: float  # enough by itself where nothing moves

    def met(self, look: float, motion: float, calm: bool) -> bool:
        return (calm and look >= self.calm_look) or any(
            look >= least and motion >= agreed for least, agreed in self.pairs
        )


class Drawn(NamedTuple):
    """How long a card may be, and the signs that a moving picture is drawn."""

    longest_s: float
    plain_pixels: float  # the share of a keyframe
    smooth_cells: float  # the share of a sketch
    smooth_cells_alone: float  # the same where there is no keyframe to ask
    rigid: float  # the likeness of neighbouring keyframes, once laid on each other


@dataclass(frozen=True)
class Thresholds:
    version: int = 2

    by_sketches: Standards = Standards(((0.5, 0.58), (0.6, 0.5), (0.92, 0.38)), 0.85)
    by_codes: Standards = Standards(((0.5, 0.35), (0.62, 0.22)), 0.85)
    unlike: float = 0.4  # the likeness of looks that is evidence neither way
    worth_fitting: float = 0.45  # the likeness of a seed's two frames
    calm: float = 0.3  # below this mean activity, motion is too faint to confirm anything
    shortest_s: float = 1.5  # of picture in a segment, unless a whole video is shorter
    ample_s: float = 3.5
    brevity_cost: float = 0.3  # how much better the briefest segment has to agree
    retiming_cost: float = 0.03  # and the motion of one which is much slower, much faster or reversed
    rival_margin: float = 0.05  # of the score, by which a second place of the same footage may fall short

    page_ground: float = 0.45  # a page has this share of its pixels at one grey level
    page_conflict: float = 0.12  # of their print, beyond which two pages are not the same

    least_region: float = 0.22  # the share of either picture that two videos must have in common
    largest_moving_crop: float = 0.75  # of the reference's picture
    # The likeness of keyframes: at an anchor; in the region of a segment that moves; in all of one that does not.
    worth_sketching: float = 0.45
    moving_region: float = 0.5
    calm_region: float = 0.75
    ample_region_s: float = 5.0
    long_region: float = 0.62  # the score that a segment of that length needs
    brief_region: float = 0.8  # and a shorter one

    # The likeness that a still needs with equal codes, and with codes at the edge of the radius.
    still_look: tuple[float, float] = (0.72, 0.97)
    unverified_still: float = 0.5  # the share of the radius that it may be away when there is no thumbnail
    still_part: float = 0.55  # of all that a still and a keyframe share, which has to agree
    still_region_look: float = 0.87  # the likeness of that region to a sketch; and then either
    still_keyframe: float = 0.65  # this likeness to the keyframe,
    nearer_sketch: float = 0.6  # or this share of the shortfall that the keyframe's own sketch has
    still_shown: float = 0.75  # of its likeness at an anchor, down to which a photo in a video is followed

    card_crowd: int = 8  # an opening or ending that this many files share is one, whatever it shows
    card_at_both_edges: Drawn = Drawn(30.0, 0.5, 0.35, 0.1, 0.88)
    card_at_one_edge: Drawn = Drawn(12.0, 0.65, 0.45, 0.35, 0.97)
    frozen: float = 0.3  # grey levels: the mean change between two sketches of a still graphic
    # A shot has changed if the likeness falls below the first, and the greys move by the second more than usual.
    shot_look: float = 0.35
    shot_greys: float = 5.0


THRESHOLDS = Thresholds()
