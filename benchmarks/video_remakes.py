"""Edits as FFmpeg filter graphs, which share no code with the edits that alignment was tuned on.

In a graph, input 0 is the excerpt and input 1 is other footage.
"""

import subprocess
from typing import NamedTuple

EXCERPT_S = 6
_EVEN = "scale=trunc(iw/2)*2:trunc(ih/2)*2"


class Remake(NamedTuple):
    graph: str
    speed: float = 1.0
    lead_s: float = 0.0  # other footage before the excerpt
    crf: int = 27


def _fill(width, height):
    return f"scale={width}:{height}:force_original_aspect_ratio=increase,crop={width}:{height},setsar=1"


def _fit(width, height):
    return f"scale={width:.0f}:{height:.0f}:force_original_aspect_ratio=decrease:force_divisible_by=2,setsar=1"


def _text(words, x, y, size, colour="white"):
    return f"drawtext=text='{words}':x={x}:y={y}:fontsize={size}:fontcolor={colour}"


def _at_speed(speed):
    return Remake(f"{'reverse,' if speed < 0 else ''}setpts=(PTS-STARTPTS)/{abs(speed)},fps=25", speed)


def reframed(rng):
    """Wide to tall, or a tall clip to wide, under a caption."""
    width, height = "'if(gt(iw,ih),ih*9/16,iw)'", "'if(gt(iw,ih),ih,iw*9/16)'"
    crop = f"crop={width}:{height}:(iw-ow)*{rng.uniform(0.3, 0.7)}:(ih-oh)/2"
    return Remake(f"{crop},{_fit(480, 480)},{_text('wait for it', '(w-tw)/2', 'h*0.12', 22)}")


def zoomed(rng):
    zoom, (x, y) = rng.uniform(1.5, 2), rng.uniform(0.2, 0.8, 2)
    return Remake(f"crop=iw/{zoom}:ih/{zoom}:(iw-ow)*{x}:(ih-oh)*{y},{_fit(426, 426)}")


def inset(rng):
    share, (x, y) = rng.uniform(0.35, 0.5), rng.choice([0.04, 0.96], 2)
    small = f"[0]{_fit(640 * share, 360 * share)},pad=iw+4:ih+4:2:2:white[small]"
    return Remake(f"{small};[1]{_fill(640, 360)}[large];[large][small]overlay=(W-w)*{x}:(H-h)*{y}:shortest=1")


def stacked(rng):
    order = "[a][b]" if rng.random() < 0.7 else "[b][a]"
    return Remake(f"[0]{_fill(288, 256)},fps=25[a];[1]{_fill(288, 256)},fps=25[b];{order}vstack=shortest=1")


def screen_recorded(rng):
    lines = [_text(f"Suggested clip {rng.integers(9999)}", 440, 60 + 40 * row, 15, "0x202020") for row in range(7)]
    boxes = ["drawbox=0:0:640:36:0x303040:fill", _text("videos.example", 16, 8, 18), *lines]
    title = _text("You will not believe this", 24, 320, 20, "black")
    return Remake(f"{_fit(400, 250)},pad=640:360:24:56:0xf4f4f4,{','.join(boxes)},{title}")


def turned(rng):
    if rng.random() < 0.5:
        return Remake(f"transpose={rng.integers(1, 3)}")
    return Remake(f"rotate={rng.choice([-1, 1]) * rng.uniform(10, 30)}*PI/180")


def slower(rng):
    return _at_speed(float(rng.choice([0.5, 0.5, 0.6, 0.75])))


def much_faster(rng):
    return _at_speed(float(rng.choice([1.5, 1.75, 2, 2])))


def reversed_(rng):
    return _at_speed(-1.0)


def blurred_fill(rng):
    return Remake(
        f"split[a][b];[a]{_fill(72, 128)},gblur=2,scale=288:512[c];[b]{_fit(288, 300)}[d];[c][d]overlay=(W-w)/2:(H-h)/2"
    )


def between(rng):
    lead_s, frame = round(rng.uniform(2, 4), 1), f"{_fit(426, 240)},pad=426:240:-1:-1,fps=30"
    parts = f"[1]{frame},split[x][y];[x]trim=0:{lead_s}[a];[y]trim=4:6,setpts=PTS-STARTPTS[c];[0]{frame}[b]"
    return Remake(f"{parts};[a][b][c]concat=3", lead_s=lead_s)


def logo_and_ticker(rng):
    ticker = _text(
        "Markets close higher - Rain in the north - Late goal settles the final", "w-t*w/5", "h*0.89", "h/12"
    )
    logo = f"drawbox=iw*0.76:ih*0.05:iw*0.2:ih*0.18:red@0.85:fill,{_text('TV', 'w*0.79', 'h*0.08', 'h/8')}"
    return Remake(f"{logo},drawbox=0:ih*0.87:iw:ih:navy:fill,{ticker}")


REMAKES = {
    edit.__name__.rstrip("_"): edit
    for edit in (reframed, zoomed, inset, stacked, screen_recorded, turned, slower, much_faster, reversed_)
}
EVERYDAY = {
    "recompress": lambda rng: Remake(_fit(320, 320), crf=int(rng.integers(34, 39))),
    "frame_rate": lambda rng: Remake(f"fps={rng.choice([10, 12, 15])}"),
    "tone": lambda rng: Remake(f"eq=gamma={rng.uniform(0.6, 1.7)}:contrast={rng.uniform(0.7, 1.3)}"),
    "letterbox": lambda rng: Remake("pad='if(gt(iw,ih),iw,iw*2)':'if(gt(iw,ih),ih*1.5,ih)':-1:-1"),
    "logo_and_ticker": logo_and_ticker,
    "crop": lambda rng: Remake(f"crop=iw*0.85:ih*0.85:(iw-ow)*{rng.uniform(0.3, 0.7)}:(ih-oh)*{rng.uniform(0.3, 0.7)}"),
    "deep_crop": lambda rng: Remake("crop=iw*0.7:ih*0.7"),
    "mirror": lambda rng: Remake("hflip"),
    "rotate": lambda rng: Remake(f"rotate={rng.choice([-4, 4])}*PI/180"),
    "faster": lambda rng: _at_speed(1.25),
    "blurred_fill": blurred_fill,
    "between": between,
}


def write_remake(remake, source, start_s, filler, path):
    inputs = ["-threads", 1, "-ss", start_s, "-t", EXCERPT_S, "-i", source, "-threads", 1, "-t", 7, "-i", filler]
    graph = ["-filter_complex_threads", 1, "-filter_complex", f"{remake.graph},{_EVEN},format=yuv420p"]
    encoding = ["-an", "-preset", "ultrafast", "-crf", remake.crf, "-threads", 1]
    subprocess.run(list(map(str, ["ffmpeg", "-v", "error", "-y", *inputs, *graph, *encoding, path])), check=True)
