// The list of groups, queries or folders, which grows as one goes down it; and the files of one group.

import { $, bytes, counted, cutText, el, get, nameOf, number, tag } from "./common.js";
import { thumbnail } from "./pictures.js";

function whenSeen(action, rootMargin = "0px") {
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        observer.unobserve(target);
        action(target);
      }
    },
    { rootMargin },
  );
  return observer;
}

export function markCurrent(parent, place) {
  parent.querySelector('[aria-current="true"]')?.removeAttribute("aria-current");
  parent.children[place]?.setAttribute("aria-current", "true");
  parent.children[place]?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

export class List {
  lines = [];
  end = whenSeen(() => this.grow());

  constructor(tab, filter, parent, draw) {
    Object.assign(this, { tab, filter, parent, draw });
  }

  async open() {
    const first = await get(`list/${this.tab}`, this.filter);
    Object.assign(this, { count: first.count, choices: first.choices });
    this.parent.replaceChildren();
    this.add(first.lines);
    return this;
  }

  async line(place) {
    while (place >= this.lines.length && (await this.grow()));
    return this.lines[place];
  }

  grow() {
    if (this.lines.length >= this.count) return false;
    return (this.growing ??= get(`list/${this.tab}`, { ...this.filter, start: this.lines.length })
      .then(({ lines }) => this.add(lines))
      .finally(() => (this.growing = null)));
  }

  add(lines) {
    if (this.isClosed || !lines.length) return false;
    this.parent.append(...lines.map((line, step) => this.draw(line, this.lines.length + step)));
    this.lines.push(...lines);
    this.end.observe(this.parent.lastChild);
    return true;
  }

  change(place, changes) {
    this.parent.children[place].replaceWith(this.draw(Object.assign(this.lines[place], changes), place));
    markCurrent(this.parent, place);
  }

  close() {
    this.isClosed = true;
    this.end.disconnect();
  }
}

export function drawLine(line, isGroup) {
  const size = isGroup ? counted(line.files, "file") : counted(line.files, "match", "matches");
  const facts = [size, line.bytes && `frees ${bytes(line.bytes)}`].filter(Boolean).join(" · ");
  const score = line.relation === "identical" ? "" : line.score?.toFixed(3);
  const parts = [
    cutText("span", "", nameOf(line.path), line.path),
    tag(line.relation),
    el("span", "quiet", facts),
    el("span", "quiet", score),
  ];
  return el("li", line.marked ? "marked" : "", ...parts);
}

export function drawFolder(line, onShow, onKeep) {
  const button = (words, key, onclick) => Object.assign(el("button", "", `${words} `, el("kbd", "", key)), { onclick });
  const share = Object.assign(el("meter"), { value: line.copies / line.files });
  return el(
    "tr",
    "",
    cutText("td", "start", line.folder),
    cutText("td", "start quiet", line.original),
    el(
      "td",
      "",
      share,
      line.copies >= line.files ? `all ${number(line.files)}` : `${number(line.copies)} of ${number(line.files)}`,
    ),
    el("td", "number", el("b", "", bytes(line.bytes))),
    el("td", "", button("Review", "Enter", onShow), button("Keep all", "K", onKeep)),
  );
}

const thumbnails = whenSeen(async (tile) => {
  await new Promise((resolve) => setTimeout(resolve, 150)); // the large pictures come first, and passing groups need none
  const found = tile.isConnected && (await thumbnail(tile.member).catch(() => null));
  if (found) tile.prepend(Object.assign(el("img"), { src: found.url, alt: "" }));
});

export function drawMembers(item, place, onChoose, onMore) {
  const strip = $("#members");
  const key = JSON.stringify(item.members.map((member) => member.path));
  if (strip.key !== key) {
    thumbnails.disconnect();
    Object.assign(strip, { key, hidden: item.files < 3 });
    strip.replaceChildren(
      ...item.members.map((member) => Object.assign(el("li", "", el("span")), { member, title: member.path })),
    );
    for (const tile of strip.children) thumbnails.observe(tile);
    const rest = item.files - item.members.length;
    if (rest > 0) strip.append(Object.assign(el("li", "rest", `${number(rest)} more`), { onclick: onMore }));
  }
  item.members.forEach((member, own) => {
    const tile = Object.assign(strip.children[own], {
      className: own === item.members[place].anchor ? "anchor" : "",
      onclick: () => onChoose(own),
    });
    tile.lastChild.replaceWith(tag(member.state));
  });
  markCurrent(strip, place);
}
