"""The numbers that decide whether two stills are `edited` or `partial` copies."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """Stored pairs carry `version`: raise it with any change to these tests, and lakes are judged again."""

    version: int = 3

    # `edited`
    least_agreement: float = 0.965  # of the typical block
    least_correlation: float = 0.8  # of the typical block, with no allowance for noise
    least_overlap: float = 0.6
    unverified_share_of_radius: float = 0.6  # without thumbnails, codes must be this near

    # One template around two pictures. Sizes are shares of the area that was compared.
    most_central_difference: float = 0.6  # of the evidence, counting the middle most
    most_central_patch: float = 0.45  # the same, where the difference forms a solid patch
    least_patch: float = 0.025
    largest_patch: float = 0.15  # anywhere, if each picture has
    own_in_patch: float = 0.02  # this much detail of its own
    most_patch_per_picture: float = 1.5  # on a flat ground, against the agreeing texture that is no text or icon
    most_pictorial_in_chrome: float = 0.6  # of the agreeing texture
    least_in_a_figure: float = 0.007
    own_in_chrome: float = 0.012
    most_difference_from_writing: float = 0.1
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
    least_pictorial: float = 0.5  # of that must be no text or icon, if anything differs
    least_partial_likeness: float = 0.975
    tallest_line: float = 0.25  # of the shared part's height; anything taller is a picture
    # With nothing over it
    most_difference: float = 0.15  # of the evidence
    most_partial_own: float = 0.015
    most_partial_stray: float = 0.035
    # Under stickers and text
    least_uncovered: float = 0.1  # agreeing texture, as a share of the area
    most_covered: float = 0.6  # the difference reaches a little beyond what is covered
    most_central_cover: float = 0.87
    one_sticker: float = 0.15  # of the area
    flat_in_stickers: float = 0.4
    one_sidedness_of_one_sticker: float = 2.5
    plainly_painted: float = 0.8  # of the difference is flat in one picture
    most_outline_under_paint: float = 1.7
    window_fill: float = 0.72  # a difference that fills its box so far may be a template's window
    most_outline_under_stickers: float = 1.45
    least_outline: float = 1.6
    least_one_sidedness: float = 1.3  # how many times stronger the outline is in the copy
    most_unexplained: float = 0.18
    no_outline: float = 1.3
    most_unexplained_without_outline: float = 0.12
    least_uncovered_without_outline: float = 0.26
    lettering_fill: float = 0.66
    most_unexplained_in_lettering: float = 0.4
    most_contrary: float = 0.08
    least_between_letters: float = 0.18  # agreeing texture, as a share of the area
    likeness_between_letters: float = 0.985
    # One picture holds all of the other
    whole_share: float = 0.97
    upright_fill: float = 0.95  # of its box in the other
    most_bare_difference: float = 0.01


THRESHOLDS = Thresholds()
