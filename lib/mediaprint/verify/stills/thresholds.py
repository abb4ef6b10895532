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

    # `partial`
    voting_radius: int = 30  # a pair of local codes gives 8 votes at this distance, and one more for each bit less
    least_votes: int = 24
    fewest_keypoints: int = 3
    least_share: float = 0.4  # of one picture's area
    least_doubtful_share: float = 0.65  # the same, if it is mostly one flat colour, or the corners of the two lie
    same_placing: float = 0.06  # this near
    least_support: float = 250.0  # pixels of agreeing texture
    least_partial_likeness: float = 0.975
    tallest_line: float = 0.25  # of the shared part's height; anything taller is a picture
    # With nothing over it
    most_difference: float = 0.15  # of the evidence
    most_partial_own: float = 0.015
    most_partial_stray: float = 0.035
    # Under stickers and text
    least_uncovered: float = 0.1  # agreeing texture, as a share of the area
    plainly_painted: float = 0.85  # of the difference is flat in one picture
    least_painted: float = 0.22  # or else this much, with a one-sided outline
    most_outline_under_stickers: float = 1.5
    least_one_sidedness: float = 1.15  # how many times stronger the outline is in the copy
    unpainted_per_outline: float = 0.22  # the more one-sided it is, the less the cover must look like paint
    most_thick_in_lettering: float = 0.5  # lettering need not be flat, but it is thin and bold
    least_between_letters: float = 0.18  # agreeing texture, as a share of the area
    most_outline_under_lettering: float = 1.25
    lettering_one_sidedness: float = 1.6
    most_faint_in_lettering: float = 0.33
    # One picture holds all of the other
    whole_share: float = 0.97
    most_bare_difference: float = 0.01


THRESHOLDS = Thresholds()
