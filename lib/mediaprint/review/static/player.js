// Videos in step. The server turns each side's segment into short WebM pieces on one timeline, whatever its codec or speed.

import { $, clamp, clock, el, request } from "./common.js";

const PIECE_S = 3;
const PIECES_AHEAD = 2;
const DRIFT_S = 0.08;
const HAS_FUTURE_DATA = 3;
const once = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

class Track {
  video = Object.assign(el("video"), { muted: true, playsInline: true });
  source = new MediaSource();

  constructor(file, [start, end], length) {
    Object.assign(this, { file, start, end, length });
    this.video.src = URL.createObjectURL(this.source);
    this.buffer = once(this.source, "sourceopen").then(() => {
      URL.revokeObjectURL(this.video.src);
      this.source.duration = length;
      return this.source.addSourceBuffer('video/webm; codecs="vp9"');
    });
    this.buffer.catch(() => {}); // `load` reports it, unless the player was stopped first
  }

  timeAt(position) {
    return this.start + ((this.end - this.start) * position) / this.length;
  }

  has(position) {
    const { buffered } = this.video;
    return Array.from(
      buffered,
      (_, range) => buffered.start(range) <= position && position <= buffered.end(range),
    ).includes(true);
  }

  async load(from, to, signal) {
    if (this.has((from + to) / 2)) return;
    const wanted = {
      path: this.file.path,
      id: this.file.media_id,
      start: this.timeAt(from),
      end: this.timeAt(to),
      length: to - from,
    };
    const [buffer, data] = await Promise.all([this.buffer, (await request("clip", wanted, { signal })).arrayBuffer()]);
    buffer.timestampOffset = from;
    buffer.appendBuffer(data);
    await once(buffer, "updateend");
    if (!this.has((from + to) / 2)) throw new Error("This browser did not take the video.");
  }
}

export class Player {
  stopped = new AbortController();
  wantsToPlay = true;

  // `sides` are [file, times]. The first sets the pace.
  constructor(sides, onFault) {
    const [start, end] = sides[0][1];
    this.length = Math.max(Math.abs(end - start), 0.2);
    this.tracks = sides.map(([file, times]) => new Track(file, times, this.length));
    this.ready = Promise.all(this.tracks.map(({ video }) => once(video, "loadeddata")));
    this.timer = setInterval(() => this.keepInStep(), 50);
    Object.assign($("#position"), {
      max: this.length,
      value: 0,
      oninput: (event) => this.seek(Number(event.target.value)),
    });
    this.keepInStep();
    this.fill().catch((error) => this.stopped.signal.aborted || onFault(error));
  }

  get position() {
    return this.tracks[0].video.currentTime;
  }

  seek(position) {
    for (const { video } of this.tracks) video.currentTime = clamp(position, 0, Math.max(0, this.length - 0.15));
  }

  toggle() {
    this.wantsToPlay = !this.wantsToPlay;
    this.keepInStep();
    if (!this.wantsToPlay) this.seek(this.position);
  }

  stop() {
    this.stopped.abort();
    clearInterval(this.timer);
    for (const { video } of this.tracks) {
      video.removeAttribute("src");
      video.load();
    }
  }

  // Neither plays while the other waits for its next piece.
  keepInStep() {
    const videos = this.tracks.map((track) => track.video);
    if (this.wantsToPlay && this.position > this.length - 0.12) this.seek(0);
    const canPlay = this.wantsToPlay && videos.every((video) => video.readyState >= HAS_FUTURE_DATA && !video.seeking);
    for (const video of videos) {
      if (!canPlay) video.pause();
      else if (Math.abs(video.currentTime - this.position) > DRIFT_S) return this.seek(this.position);
      else if (video.paused) video.play().catch(() => {}); // a pause can overtake it
    }
    const label = this.wantsToPlay ? "Pause " : "Play ";
    if ($("#play").firstChild?.data !== label) $("#play").replaceChildren(label, el("kbd", "", "Space"));
    $("#position").value = this.position;
    $("#clock").textContent = this.tracks.map((track) => clock(track.timeAt(this.position))).join("  ↔  ");
  }

  async fill() {
    const { signal } = this.stopped;
    const last = Math.max(0, Math.round(this.length / PIECE_S) - 1); // which takes the rest, so that none is tiny
    const span = (piece) => [piece * PIECE_S, piece === last ? this.length : (piece + 1) * PIECE_S];
    while (!signal.aborted) {
      const first = Math.min(Math.floor(this.position / PIECE_S), last);
      const coming = Array.from({ length: PIECES_AHEAD + 1 }, (_, step) => span(Math.min(first + step, last)));
      const lacking = coming.find(([from, to]) => !this.tracks.every((track) => track.has((from + to) / 2)));
      if (!lacking) await new Promise((resolve) => setTimeout(resolve, 100));
      else await Promise.all(this.tracks.map((track) => track.load(...lacking, signal)));
      for (const track of this.tracks) {
        // Only after this does a browser play the last frames.
        if (track.source.readyState === "open" && first === last && track.has(this.length - 0.1))
          track.source.endOfStream();
      }
    }
  }
}
