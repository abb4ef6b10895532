"""Which packets of a video stream to decode, and when each is shown."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import av
from av.packet import PacketSideData, packet_sidedata_type_from_literal
from av.stream import Discard

TICK_S = 1e-3  # Matroska rounds times to this, so closer times count as equal
_JUMP_S = 10.0  # FFmpeg's own threshold for a break in a broadcast stream's clock
_RESTART_S = 0.25  # a keyframe this far before a frame already seen starts the next of several joined files
_HELD_BYTES = 32 << 20
_LONGEST_RUN = 64


class Timed(NamedTuple):
    time_s: float
    packet: av.Packet


def clock_may_jump(stream: av.VideoStream) -> bool:
    return bool(av.format.Flags(stream.container.format.flags) & av.format.Flags.ts_discont)


def timed_packets(stream: av.VideoStream, origin: int, joins: Sequence[tuple[int, bytes]] = ()) -> Iterator[Timed]:
    """Packets in decoding order, restamped to count from `origin` on a clock without jumps."""
    unit = float(stream.time_base or 0)
    may_jump = clock_may_jump(stream)
    may_restart = stream.container.format.name.startswith("matroska")
    last, step, latest = None, 0, -math.inf
    for other in stream.container.streams:
        other.discard = Discard.default if other is stream else Discard.all
    for packet in stream.container.demux(stream):  # type: ignore[attr-defined]
        if not packet.size:
            continue
        expected = origin if last is None else last + step
        decoded = next(stamp for stamp in (packet.dts, packet.pts, expected) if stamp is not None)
        if may_jump and last is not None and not -0.5 < (decoded - expected) * unit < _JUMP_S:
            origin += decoded - expected
        shown = decoded if packet.pts is None else packet.pts
        if may_restart and packet.is_keyframe and (latest - shown + origin) * unit > _RESTART_S:
            origin = shown - int(latest) - max(step, 1)
        last, step, latest = decoded, packet.duration or step, max(latest, shown - origin)
        packet.pts, packet.dts = shown - origin, decoded - origin
        if joins and packet.is_keyframe:
            _announce_settings(packet, joins)
        yield Timed(packet.pts * unit, packet)


def _announce_settings(packet: av.Packet, joins: Sequence[tuple[int, bytes]]) -> None:
    """The decoder knows only those of the first joined file."""
    if settings := next((own for start, own in reversed(joins) if start <= (packet.pos or 0)), None):
        side_data = PacketSideData(packet_sidedata_type_from_literal("new_extradata"), len(settings))  # type: ignore[call-arg]
        side_data.update(settings)
        packet.set_sidedata(side_data)


def from_keyframe(packets: Iterator[Timed], start_s: float) -> Iterator[Timed]:
    """Drop what precedes the last keyframe at or before `start_s`."""
    held: list[Timed] = []
    size = 0
    for timed in packets:
        if timed.packet.is_keyframe and timed.time_s <= start_s:
            held, size = [], 0
        held.append(timed)
        size += timed.packet.size
        if timed.time_s > start_s:
            break
        if size > _HELD_BYTES:  # decoding these in vain costs time, where holding them would cost memory
            yield from held
            held, size = [], 0
    yield from held
    yield from packets


def plan_decoding(packets: Iterable[Timed], rate: float, slack_s: float) -> Iterator[tuple[Timed, bool]]:
    """Each packet, and whether a sample needs it.

    A run is an anchor frame and the B-frames that are stored after it but shown before it. A sample needs one of
    those only when the anchor comes more than `slack_s` too late for it.
    """
    previous_s = -math.inf
    for run in _runs(packets):
        needed = _last_needed(run, previous_s, rate, slack_s) if len(run) > 1 else 0
        for position, timed in enumerate(run):
            yield timed, position <= needed
        previous_s = run[0].time_s


def _runs(packets: Iterable[Timed]) -> Iterator[list[Timed]]:
    run: list[Timed] = []
    for timed in packets:
        if run and (timed.time_s >= run[0].time_s or len(run) == _LONGEST_RUN):
            yield run
            run = []
        run.append(timed)
    if run:
        yield run


def _last_needed(run: list[Timed], previous_s: float, rate: float, slack_s: float) -> int:
    shown = sorted((timed.time_s, position) for position, timed in enumerate(run))
    first = math.ceil((max(previous_s + TICK_S, shown[0][0] - slack_s) - TICK_S / 2) * rate)
    last = math.floor((run[0].time_s - max(slack_s, TICK_S)) * rate)
    if last - first > _LONGEST_RUN:
        return len(run)
    needed = 0
    for sample in range(first, last + 1):
        due_s = sample / rate
        soon = [position for time_s, position in shown if due_s - TICK_S <= time_s < due_s + slack_s]
        on_screen = [position for time_s, position in shown if time_s <= due_s + TICK_S]
        needed = max(needed, min(soon or on_screen[-1:] or [0]))
    return needed
