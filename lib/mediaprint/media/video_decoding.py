"""One pass over a video: reach the start, decode what is asked for, and note the faults."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO, NamedTuple

import av

from mediaprint.media.video_container import main_stream, open_container
from mediaprint.media.video_header import Header
from mediaprint.media.video_packets import Timed, from_keyframe, plan_decoding, timed_packets

_LEAD_IN_S = 2.0  # streams that refresh gradually need a moment after a keyframe to become exact
_SEEK_BACK_S = (0, 15, 120)  # not every seek lands on a keyframe in time, so there are earlier tries
_SHORTFALL_S = 1.0
_KEPT_FAULTS = 10


class Shown(NamedTuple):
    """A decoded frame, and when it appears. `end_s` is only the container's estimate."""

    time_s: float
    end_s: float
    frame: av.VideoFrame


class Decoding:
    """Frames come in order of time, from somewhat before the start that was asked for."""

    def __init__(self, file: BinaryIO, header: Header, faults: list[str]) -> None:
        self._file = file
        self._header = header
        self._faults = faults

    def in_full(self, start_s: float) -> Iterator[Shown]:
        for decoder, packets in self._opened(start_s - _LEAD_IN_S):
            yield from self._shown(decoder, ((timed, True) for timed in packets), start_s)

    def for_samples(self, start_s: float, rate: float, slack_s: float, deblocked: bool = False) -> Iterator[Shown]:
        """Without the frames that neither a sample nor another frame needs."""
        for decoder, packets in self._opened(start_s - _LEAD_IN_S):
            decoder.options["skip_loop_filter"] = "noref" if deblocked else "all"
            everything = ((timed, True) for timed in packets)
            plan = everything if self._header.stamps_order else plan_decoding(packets, rate, slack_s)
            yield from self._shown(decoder, plan, start_s)

    def _opened(self, start_s: float) -> Iterator[tuple[av.VideoCodecContext, Iterator[Timed]]]:
        """Yield once: a decoder, and its packets from the last keyframe at or before `start_s`."""
        targets = [start_s - back_s for back_s in _SEEK_BACK_S if self._header.seeks and start_s > back_s]
        for target_s in [*targets, None]:
            with open_container(self._file) as container:
                stream = main_stream(container)
                packets = timed_packets(stream, self._header.origin, self._header.joins)
                landed = packets if target_s is None else self._seek(stream, packets, target_s, start_s)
                if landed:
                    yield stream.codec_context, from_keyframe(self._watched(landed), start_s)
                    return

    def _seek(
        self, stream: av.VideoStream, packets: Iterator[Timed], target_s: float, latest_s: float
    ) -> Iterator[Timed] | None:
        with suppress(av.FFmpegError):
            stamp = self._header.origin + round(target_s / self._header.unit_s)
            stream.container.seek(stamp, stream=stream)  # type: ignore[attr-defined]
            for timed in packets:
                if timed.time_s > latest_s:
                    break
                if timed.packet.is_keyframe:
                    return chain([timed], packets)
        return None

    def _watched(self, packets: Iterator[Timed]) -> Iterator[Timed]:
        end_s = 0.0
        try:
            for timed in packets:
                end_s = max(end_s, timed.time_s + (timed.packet.duration or 0) * self._header.unit_s)
                yield timed
        except av.FFmpegError as error:
            self._note(f"unreadable after {end_s:.1f} s: {error.strerror}")
        if (promised_s := self._header.promised_s) and end_s < promised_s - _SHORTFALL_S:
            self._note(f"ends at {end_s:.1f} s of {promised_s:.1f} s")

    def _shown(
        self, decoder: av.VideoCodecContext, plan: Iterator[tuple[Timed, bool]], start_s: float
    ) -> Iterator[Shown]:
        unit_s, time_s, step_s = self._header.unit_s, -math.inf, 0.0
        for frame in self._decoded(decoder, plan, start_s):
            stamp = frame.dts if self._header.stamps_order else frame.pts
            next_s = max(time_s + step_s, 0.0) if stamp is None else stamp * unit_s
            if next_s <= time_s:
                continue
            if frame.is_corrupt and next_s >= start_s:
                self._note(f"damaged picture at {next_s:.1f} s")
            measured_s = next_s - time_s if time_s > -math.inf else 0.0
            stated_s = (frame.duration or 0) * unit_s
            time_s, step_s = next_s, (measured_s or stated_s) if self._header.stamps_order else stated_s
            yield Shown(time_s, time_s + step_s, frame)

    def _decoded(
        self, decoder: av.VideoCodecContext, plan: Iterator[tuple[Timed, bool]], start_s: float
    ) -> Iterator[av.VideoFrame]:
        skipping = False
        for timed, needed in plan:
            if needed == skipping:
                skipping = not needed
                decoder.skip_frame = "NONREF" if skipping else "DEFAULT"
            try:
                yield from decoder.decode(timed.packet)
            except av.FFmpegError as error:
                if timed.time_s >= start_s:
                    self._note(f"undecodable data at {timed.time_s:.1f} s: {error.strerror}")
        with suppress(av.FFmpegError):
            yield from decoder.decode(None)

    def _note(self, fault: str) -> None:
        if len(self._faults) < _KEPT_FAULTS:
            self._faults.append(fault)
