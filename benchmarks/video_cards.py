"""End cards and intros, drawn in twelve styles, on pairs of different clips; and true excerpts of a clip's end.

Each pair is aligned by itself, as in a lake of two videos. A card must give no row, and an excerpt must give one.
"""

import argparse
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from mediaprint.media.video_clips import Clip, as_video
from mediaprint.media.video_edits import joined
from mediaprint.models.catalog import builtin_model
from mediaprint.verify.video.alignment import align
from mediaprint.verify.video.lookup import seeds_between
from video_corpus import Corpus, clip_of, duration_s

RATE = 12
WORDS = ["Clipz", "REELO", "Vidly", "Studio 9", "NEWS 24", "Thanks for watching", "Chapter One", "The End"]


class Card:
    """One design. Each style paints the frame at a time, for a user whose name differs between videos."""

    def __init__(self, rng):
        self.size = np.array([(144, 256), (256, 144), (192, 192)][rng.integers(3)])
        self.middle, self.unit = self.size / 2, self.size.min() / 10
        self.dark, self.light = rng.uniform(0, 45, 3), rng.uniform(215, 255, 3)
        self.colours, self.random = rng.uniform(30, 255, (40, 3)), rng.uniform(0, 1, (40, 4))
        self.word = WORDS[rng.integers(len(WORDS))]
        self.y, self.x = np.mgrid[: self.size[1], : self.size[0]]

    def app_logo(self, t, user):
        rgb = self._logo(self._filled(self.dark), min(1, t) * (1 + 0.1 * np.sin(9 * t)), 0)
        return self._text(rgb, user[: int(8 * t)], 2.5, 0.8, self.light)

    def light_logo(self, t, user):
        rgb = self._logo(self._filled(self.light), 1.4, 2 * t, shift=max(0, 1 - t) * self.middle[0])
        return self._text(self._text(rgb, self.word, 3, 1.2, self.dark), user, 4.3, 0.6, self.dark)

    def moving_gradient(self, t, user):
        share = (0.5 + 0.5 * np.sin((self.x + self.y) / 70 + 1.5 * t))[..., None]
        rgb = (share * self.colours[1] + (1 - share) * self.colours[2]).astype(np.uint8)
        return self._text(self._logo(rgb, 1.2, 3 * t), user, 3.5, 0.8, self.light)

    def title(self, t, user):
        rgb = self._text(self._filled(self.dark), self.word, -1, 1.6, self.light * min(1, t))
        return self._text(rgb, "a film in three parts", 1, 0.7, self.light * np.clip(t - 0.5, 0, 1))

    def poster(self, t, user):
        rgb = self._filled(self.colours[0])
        for colour, (x, y, radius, _) in zip(self.colours, self.random, strict=True):
            cv2.circle(rgb, _whole(self.size * (x, y)), int(3 * radius * self.unit), colour.tolist(), -1, cv2.LINE_AA)
        return self._text(rgb, self.word, 0, 1.6, self.dark)

    def confetti(self, t, user):
        rgb = self._filled(self.dark)
        for colour, (x, y, radius, pace) in zip(self.colours, self.random, strict=True):
            centre = _whole(self.size * (x, (y + 0.3 * pace * t) % 1))
            cv2.circle(rgb, centre, int(1 + 0.4 * radius * self.unit), colour.tolist(), -1, cv2.LINE_AA)
        return self._logo(rgb, 1.3, 0)

    def credits(self, t, user):
        rgb = self._filled(self.dark)
        for line in range(24):
            self._text(rgb, WORDS[int(8 * self.random[line, 0])], 1.5 * line - 4 - 2 * t, 0.9, self.light)
        return rgb

    def subscribe(self, t, user):
        rgb = self._filled(self.colours[3] / 2)
        for side in (-1, 1):
            centre = self.middle + np.array([side * (2.4 + 6 * max(0, 1 - t)), -1]) * self.unit
            cv2.rectangle(rgb, _whole(centre - 2 * self.unit), _whole(centre + 2 * self.unit), self.light.tolist(), -1)
        return self._text(rgb, "SUBSCRIBE", 3.5, 1.2 + 0.2 * np.sin(6 * t), self.light)

    def sunburst(self, t, user):
        rays = np.sin(8 * np.arctan2(self.y - self.middle[1], self.x - self.middle[0]) + 2 * t) > 0
        rgb = np.where(rays[..., None], self.colours[4], self.colours[4] / 2).astype(np.uint8)
        return self._logo(rgb, 1.5, 0)

    def countdown(self, t, user):
        rgb, radius = self._filled(self.light * 0.7), _whole([4.5 * self.unit] * 2)
        cv2.ellipse(rgb, _whole(self.middle), radius, -90, 0, 360 * (t % 1), (self.light * 0.4).tolist(), -1)
        return self._text(rgb, str(9 - int(t) % 10), 1.5, 4, self.dark)

    def wipe(self, t, user):
        band = np.clip((self.x + self.y / 2 - 150 * t) // 40, -6, 5).astype(int)
        return self._text(self.colours[band].astype(np.uint8), self.word, 0, 1.5, self.dark)

    def zooming_logo(self, t, user):
        glow = np.exp(-np.hypot(self.x - self.middle[0], self.y - self.middle[1]) / 80)[..., None]
        return self._logo((glow * self.colours[5]).astype(np.uint8), 0.5 + 0.5 * t, t)

    def _filled(self, colour):
        return np.full((*self.size[::-1], 3), colour, np.uint8)

    def _logo(self, rgb, scale, turn, shift=0):
        angles = turn + np.arange(10) * np.pi / 5
        reach = scale * self.unit * np.tile([1.8, 0.9], 5)
        star = self.middle + np.stack([reach * np.cos(angles) - shift, reach * np.sin(angles)], axis=1)
        return cv2.fillPoly(rgb, [star.astype(np.int32)], self.colours[6].tolist(), cv2.LINE_AA)

    def _text(self, rgb, words, down, height, colour):
        font = cv2.FONT_HERSHEY_DUPLEX, height * self.unit / 24
        (width, _), _ = cv2.getTextSize(words, *font, 1)
        corner = _whole(self.middle + np.array([-width / 2, down * self.unit]))
        return cv2.putText(rgb, words, corner, *font, colour.tolist(), 1, cv2.LINE_AA)


STYLES = [name for name in vars(Card) if not name.startswith("_")]


def _whole(point):
    return tuple(int(value) for value in point)


def with_card(footage, card, style, seconds, opens, rng):
    """The card follows the footage or opens it, with a cut or a dissolve."""
    user = "@" + "".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz_0123"), rng.integers(5, 12)))
    drawn = Clip([getattr(card, style)(t, user) for t in np.arange(0, seconds, 1 / RATE)], RATE, rng.integers(22, 32))
    first, second = (drawn.frames, joined([footage], drawn).frames)[:: 1 if opens else -1]
    fade = np.linspace(0, 1, 8)[1:-1] if rng.random() < 0.4 else []
    mixed = [cv2.addWeighted(first[-1], 1 - share, second[0], share, 0) for share in fade]
    return Clip(first + mixed + second, RATE, drawn.crf)


def cases(paths, rounds, rng):
    """Yield a kind, whether it should give a row, and two clips."""
    for number, style in enumerate(STYLES * rounds):
        one, other = (clip_of(path, 0, 9, 256, RATE) for path in rng.choice(paths, 2, replace=False))
        card, seconds, opens = Card(rng), rng.choice([2, 3, 4, 6, 10]), rng.random() < 0.35
        first = with_card(_part(one, 0, 9), card, style, seconds, opens, rng)
        second = with_card(_part(other, 0, rng.uniform(2, 8)), card, style, seconds + rng.choice([0, 0, 1]), opens, rng)
        yield style, False, second, first
        ending, lead = _part(one, one.duration_s - 3, 9), _part(other, 0, 4)
        if number % 4 == 0:
            yield "the last 3 s", True, ending, one
        elif number % 4 == 1:
            yield "the last 3 s, after other footage", True, joined([lead, ending], one), one
        elif number % 4 == 2:
            yield "3 s with the card, amid other footage", True, *_with_both(one, lead, card, style, rng)
        else:
            third = clip_of(rng.choice(paths), 0, 4, 256, RATE)
            yield "one shot that ends both", True, joined([lead, ending], one), joined([third, ending], one)


def _with_both(one, lead, card, style, rng):
    whole = with_card(one, card, style, 3, False, rng)
    return joined([lead, _part(whole, one.duration_s - 3, 99)], whole), whole


def _part(clip, start_s, end_s):
    return Clip(clip.frames[round(start_s * RATE) : round(end_s * RATE)], RATE)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=6, help="pairs of each style")
    options, model = parser.parse_args(), builtin_model("gradient")
    paths = [path for path in Corpus(options.data).unseen if duration_s(path) > 8 and "drills" not in path.name]
    pairs, rows = Counter(), Counter()
    for kind, expected, *clips in cases(paths, options.rounds, np.random.default_rng(1)):
        query, reference = (model.fingerprint(as_video(clip)) for clip in clips)
        pairs[expected, kind] += 1
        rows[expected, kind] += bool(align(model, query, reference, seeds_between(model, query, reference)))
    print("| shared | should match | pairs | with a row |\n|---|---|---|---|")
    for expected, kind in sorted(pairs):
        print(f"| {kind} | {expected} | {pairs[expected, kind]} | {rows[expected, kind]} |")


if __name__ == "__main__":
    main()
