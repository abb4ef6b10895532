// The keys and buttons, and the start of the page.

import { $, el, get, post } from "./common.js";
import { Review } from "./review.js";

const NEWS_EVERY_MS = 15_000;
const PAN_PIXELS = 80;
const review = new Review();
const { view } = review;
const onPairs = (action) => () => review.isOnPairs && action();
const decide = (action) => () => review.decide(action);

// Each command's keys, its line in the help, and what it does.
const COMMANDS = {
  nextFile: [
    ["ArrowRight", "Enter"],
    "Next pair",
    () => (review.isOnPairs ? review.step(1) : review.tab === "folders" && review.enter()),
  ],
  previousFile: [["ArrowLeft"], "Previous pair", onPairs(() => review.step(-1))],
  nextLine: [["ArrowDown"], "Next group", () => review.goTo(review.place + 1)],
  previousLine: [["ArrowUp"], "Previous group", () => review.goTo(review.place - 1)],
  keep: [["k"], "Keep this file", () => (review.tab === "folders" ? review.keepFolder() : review.decide("keep"))],
  drop: [["d"], "Drop it for the one on the left", decide("drop")],
  keeper: [["m"], "Make it the keeper", decide("keeper")],
  distinct: [["n"], "The two are not copies", decide("distinct")],
  ignore: [["i"], "Ignore it, or this segment, everywhere", decide("ignore")],
  clear: [["c"], "Take back its verdicts", decide("clear")],
  undo: [["u"], "Undo", () => review.undo()],
  download: [["s"], "Download the plan", () => $("#download").hidden || $("#download").click()],
  flip: [["f"], "Flip between the two", () => flip()],
  sideBySide: [["Escape"], "Side by side again", () => flip(null)],
  outlines: [
    ["o"],
    "Show or hide the outlines",
    () => ($("[data-do=outlines]").ariaPressed = !$("#stage").classList.toggle("bare")),
  ],
  zoomIn: [["+", "="], "Zoom in; Shift and arrows pan", () => view.stage.zoomBy(2)],
  zoomOut: [["-"], "Zoom out", () => view.stage.zoomBy(0.5)],
  zoomFit: [["0"], "Fit", () => view.stage.zoomBy(0)],
  play: [[" "], "Play or pause", () => view.player?.toggle()],
  earlier: [[","], "A second earlier", () => view.player?.seek(view.player.position - 1)],
  later: [["."], "A second later", () => view.player?.seek(view.player.position + 1)],
  filter: [["/"], "Filter", () => $("#filters").folder.select()],
  groups: [["1"], "Groups", () => review.open("groups")],
  folders: [["2"], "Folders", () => review.open("folders")],
  matches: [["3"], "Matches", () => review.open("matches")],
  help: [["?"], "These keys", () => $("#help").showModal()],
};
const KEY_NAMES = { ArrowRight: "→", ArrowLeft: "←", ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc", " ": "Space" };
const PANS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] };
const REPEATING = ["nextFile", "previousFile", "nextLine", "previousLine", "earlier", "later"];
let keysWaiting = 0;

function flip(front) {
  view.stage.flip(front);
  $("[data-do=flip]").ariaPressed = Boolean(view.stage.front);
}

function onKey(event) {
  const { target, key } = event;
  if ($("#help").open) return key === "?" && $("#help").close();
  if (target.closest("#filters"))
    return (key === "Enter" || key === "Escape") && (event.preventDefault(), target.blur());
  if (target.matches("button, a") && (key === "Enter" || key === " ")) return;
  const isUndo = (event.ctrlKey || event.metaKey) && key === "z";
  if ((event.ctrlKey || event.metaKey || event.altKey) && !isUndo) return;
  if (event.shiftKey && PANS[key]) return view.stage.moveBy(...PANS[key].map((step) => step * PAN_PIXELS));
  const pressed = key.length === 1 ? key.toLowerCase() : key;
  const name = isUndo ? "undo" : Object.keys(COMMANDS).find((one) => COMMANDS[one][0].includes(pressed));
  if (!name) return;
  event.preventDefault();
  if (event.repeat && (keysWaiting || !REPEATING.includes(name))) return;
  keysWaiting += 1;
  review.enqueue(COMMANDS[name][2]).then(() => (keysWaiting -= 1));
}

function listen() {
  document.addEventListener("keydown", onKey);
  for (const button of document.querySelectorAll("[data-do]")) {
    button.onclick = (event) => {
      if (event.detail) button.blur(); // or the space bar would press it again
      review.enqueue(COMMANDS[button.dataset.do][2]);
    };
  }
  let typing;
  $("#filters").onsubmit = (event) => event.preventDefault();
  $("#filters").oninput = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => review.enqueue(() => review.open(review.tab)), target.matches("select") ? 0 : 250);
  };
  $("#filters").onclick = ({ target, detail }) =>
    detail && target.matches("select") && (target.onchange = () => target.blur());
  $("#help").onclick = () => $("#help").close();
  const line = ([[key], words]) =>
    el("div", "", el("dt", "", el("kbd", "", KEY_NAMES[key] ?? key.toUpperCase())), el("dd", "", words));
  $("#help dl").append(...Object.values(COMMANDS).map(line));
}

async function hearNews() {
  const news = await get("news").catch(() => null);
  if (!news) return;
  $("#outdated").hidden = !news.outdated;
  review.showTotals(news.totals);
}

listen();
review.enqueue(async () => {
  const { lake, totals, first } = await post("open").catch((error) => {
    $("#empty").textContent = error.message;
    throw error;
  });
  document.title = `${lake.slice(lake.lastIndexOf("/") + 1)} · mediaprint review`;
  review.showTotals(totals);
  await review.open(first);
  setInterval(() => review.enqueue(hearNews), NEWS_EVERY_MS);
});
