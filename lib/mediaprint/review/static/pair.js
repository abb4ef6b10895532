// Showing one pair: the words at once, and then each picture and mark as it arrives.

import { $, el, nameOf, plain } from "./common.js";
import { sayFacts, sayFinding } from "./facts.js";
import { findings, fullPicture, overlay, picture, segmentOf } from "./pictures.js";
import { Player } from "./player.js";
import { Stage } from "./stage.js";

const SIDES = ["left", "right"];
const isSpan = (times) => times && times[1] > times[0];

export class PairView {
  stage = new Stage(() => this.sharpen());
  shown = null;
  player = null;

  async show(left, right) {
    const key = JSON.stringify([left.path, right.path, right.segment]);
    if (this.shown?.key === key) return this.say(Object.assign(this.shown, { left, right }));
    this.close();
    const shown = (this.shown = { key, left, right, read: [null, null], extras: [null, null] });
    this.say(shown);
    shown.segment = await segmentOf(left, right).catch(() => null);
    if (this.shown !== shown) return;
    $("#player").hidden = !SIDES.some((side) => isSpan(shown.segment?.[side]));
    await Promise.all(SIDES.map((side, place) => this.showPicture(shown, side, place)));
    if (this.shown !== shown) return;
    this.play(shown);
    const [found, laid] = await Promise.allSettled([findings(left, right), overlay(left, right, shown.segment)]);
    if (this.shown !== shown) return;
    // In a video, the differences of one moment would stay outlined in all the others.
    const isRough = this.player || shown.read.some((facts) => facts?.note);
    shown.overlay = this.stage.overlay =
      laid.value && isRough ? { ...laid.value, differences: [], throughout: false, toned: false } : laid.value;
    shown.extras = found.value?.extras ?? shown.extras;
    this.stage.draw();
    this.say(shown);
  }

  close() {
    this.player?.stop();
    this.player = this.shown = null;
    $("#player").hidden = true;
    this.stage.reset();
    for (const side of SIDES) {
      this.stage[side].show(null);
      this.stage[side].say();
    }
  }

  say(shown) {
    sayFinding(shown);
    sayFacts(shown);
    for (const side of SIDES)
      this.stage[side].label.textContent = plain(`${side === "left" ? "Left" : "Right"}: ${nameOf(shown[side].path)}`);
  }

  async showPicture(shown, side, place) {
    const pane = this.stage[side];
    const found = await picture(shown[side], shown.segment?.[side]).catch((error) => ({ error }));
    if (this.shown !== shown) return;
    if (found.error) return pane.say(`Cannot be shown: ${found.error.message}`);
    pane.show(
      Object.assign(el("img"), { src: found.url, alt: plain(nameOf(shown[side].path)) }),
      found.width,
      found.height,
    );
    pane.say(found.facts.note);
    shown.read[place] = found.facts;
    this.stage.draw();
    this.say(shown);
  }

  async play(shown) {
    const sides = SIDES.filter((side) => isSpan(shown.segment?.[side]) && this.stage[side].medium);
    if (($("#player").hidden = !sides.length || !window.MediaSource)) return;
    const times = (side) =>
      side === "right" && shown.segment.backward ? shown.segment[side].toReversed() : shown.segment[side];
    const onFault = (error) => this.stage[sides[0]].say(`Cannot be played: ${error.message}`);
    const player = (this.player = new Player(
      sides.map((side) => [shown[side], times(side)]),
      onFault,
    ));
    await player.ready;
    if (this.player !== player) return;
    sides.forEach((side, place) =>
      this.stage[side].show(player.tracks[place].video, this.stage[side].width, this.stage[side].height),
    );
    this.stage.draw();
  }

  // Zooming in asks for all the pixels.
  sharpen() {
    const { shown } = this;
    if (!shown || shown.isSharp || this.player) return;
    shown.isSharp = true;
    SIDES.forEach(async (side, place) => {
      if (!(shown.read[place]?.width > this.stage[side].width)) return;
      const found = await fullPicture(shown[side], shown.segment?.[side]).catch(() => null);
      if (!found || this.shown !== shown) return;
      this.stage[side].show(Object.assign(this.stage[side].medium, { src: found.url }), found.width, found.height);
      this.stage.draw();
    });
  }
}
