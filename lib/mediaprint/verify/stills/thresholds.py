"""The numbers that decide whether two stills are `edited` or `partial` copies."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """Stored pairs carry `version`: raise it with any change to these tests, and lakes are judged again."""

    version: int = 2

    # `edited`
    least_agreement: float = 0.965  # of the typical block
    least_correlation: float = 0.8  # of the typical block, with no allowance for noise
    least_overlap: float = 0.6
    unverified_share_of_radius: float = 0.6  # without thumbnails, codes must be this near

    # One template around two pictures. Sizes are shares of the area that was compared.
    most_central_difference: float = 0.6  # of the evidence, counting the middle most
    most_central_patch: float = 0.45  # the same, where the difference forms a solid patch
    least_patch: float = 0.03
    largest_patch: float = 0.15  # anywhere, if each picture has
    own_in_patch: float = 0.02  # this much detail of its own
    most_own: float = 0.07

    # Look-alikes, judged on what no overlay explains
    least_likeness: float = 0.955
    exact_likeness: float = 0.98
    most_stray: float = 0.045  # of the evidence, for pages and for pictures that are not exactly alike
    page_ground: float = 0.45  # a page has this share of its pixels at one grey level


THRESHOLDS = Thresholds()
