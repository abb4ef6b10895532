// Where the person is in the results, and what a verdict does from there.

import { $, bytes, counted, el, get, number, post, remembering, toast } from "./common.js";
import { drawFolder, drawLine, drawMembers, List, markCurrent } from "./lists.js";
import { PairView } from "./pair.js";
import { prefetch, segmentOf } from "./pictures.js";

const MEMBERS = 100;
const NOTHING = {
  groups: "The latest plan has no copies. To look for some, run mediaprint dedup.",
  matches: "There are no matches. To look for some, run mediaprint match.",
  folders: "No folder is mostly a copy of another.",
};
const SAVED = {
  keep: "It stays",
  drop: "It is dropped",
  keeper: "It is the keeper",
  distinct: "They are not copies",
  ignore: "It is ignored everywhere",
  clear: "Its verdicts are taken back",
};
const items = remembering(20, (tab, key, limit) => get(`item/${tab}`, { key, limit }));
const comparable = (item) => [...item.members.keys()].filter((place) => place > 0);

export class Review {
  view = new PairView();
  totals = { steps: 0 };

  get isOnPairs() {
    return this.tab !== "folders" && Boolean(this.item);
  }

  get pair() {
    const right = this.item.members[this.member];
    return [this.item.members[right.anchor], right];
  }

  async open(tab, key) {
    const isFolders = tab === "folders";
    if (tab !== this.tab && tab !== "folders") $("#filters").relation.value = $("#filters").collection.value = "";
    this.list?.close();
    this.view.close();
    items.forget();
    Object.assign(this, { tab, item: null });
    for (const button of document.querySelectorAll("nav button")) button.ariaCurrent = button.dataset.do === tab;
    [$("#pairs").hidden, $("#folders").hidden] = [isFolders, !isFolders];
    await (isFolders ? this.listFolders() : this.listPairs());
    await this.goTo(Math.max(0, key ? this.list.lines.findIndex((line) => line.key === key) : 0));
  }

  async listFolders() {
    const draw = (line, place) =>
      drawFolder(
        line,
        () => this.enqueue(() => this.enter(place)),
        () => this.enqueue(() => this.keepFolder(place)),
      );
    Object.assign($("#folders .empty"), {
      hidden: Boolean($("#folders tbody").firstChild),
      textContent: "Comparing folders…",
    });
    this.list = await new List("folders", {}, $("#folders tbody"), draw).open();
    Object.assign($("#folders .empty"), { hidden: this.list.count > 0, textContent: NOTHING.folders });
    $("#folders table").hidden = !this.list.count;
  }

  async listPairs() {
    const [isGroups, filter] = [this.tab === "groups", Object.fromEntries(new FormData($("#filters")))];
    const draw = (line, place) =>
      Object.assign(drawLine(line, isGroups), { onclick: () => this.enqueue(() => this.goTo(place)) });
    const { count, choices } = (this.list = await new List(this.tab, filter, $("#lines"), draw).open());
    for (const [name, values] of Object.entries(choices)) {
      const select = $("#filters")[name];
      select.replaceChildren(select.options[0], ...values.map((value) => new Option(value, value)));
      select.value = filter[name];
    }
    $("#count").textContent = isGroups ? counted(count, "group") : counted(count, "query", "queries");
    const isFiltered = Object.values({ ...filter, order: "" }).some(Boolean);
    Object.assign($("#empty"), {
      hidden: count > 0,
      textContent: isFiltered ? "Nothing passes these filters." : NOTHING[this.tab],
    });
    $("#work").hidden = !count;
  }

  // Keys take effect in the order in which they were pressed, each on what the one before left on screen.
  enqueue(action) {
    return (this.queue = Promise.resolve(this.queue)
      .then(action)
      .catch((error) => toast(error.message, true)));
  }

  async goTo(place, member) {
    const line = place >= 0 && (await this.list.line(place));
    if (!line) return false;
    if (this.tab !== "folders") await this.load(line.key, MEMBERS, member);
    markCurrent(this.list.parent, (this.place = place));
    this.lookAhead(place + 1);
    return true;
  }

  async load(key, limit, member) {
    Object.assign(this, { item: await items(this.tab, key, limit), limit });
    const places = comparable(this.item);
    this.choose(
      member ? (places.includes(member) ? member : places.at(-1)) : (places.find((place) => this.isWanted(place)) ?? 1),
    );
  }

  // A group opens at the pair that the filter asked for.
  isWanted(place) {
    const { members } = this.item;
    const { folder, relation } = this.list.filter;
    const isNamed = [members[place], members[members[place].anchor]].some(({ path }) =>
      path.toLowerCase().includes(folder.toLowerCase()),
    );
    return isNamed && (!relation || relation === members[place].relation);
  }

  async step(direction) {
    const wanted = this.member + direction;
    if (wanted >= this.limit && wanted < this.item.files) await this.load(this.item.key, 2 * this.limit, wanted);
    else if (comparable(this.item).includes(wanted)) this.choose(wanted);
    else if (!(await this.goTo(this.place + direction, direction)) && direction > 0) toast("That was the last one.");
  }

  choose(member) {
    if (this.item.members[member].anchor === null) return;
    this.member = member;
    this.showing = this.view.show(...this.pair);
    const more = () => this.enqueue(() => this.load(this.item.key, 2 * this.limit, this.member));
    drawMembers(this.item, member, (other) => this.enqueue(() => this.choose(other)), more);
    this.offerActions();
  }

  async lookAhead(place) {
    const { list, tab, item } = this;
    await this.showing;
    if (!item || this.item !== item || !list.lines[place]) return;
    const ahead = async ({ members }, own) => members[own] && prefetch(members[members[own].anchor], members[own]);
    await Promise.allSettled([
      items(tab, list.lines[place].key, MEMBERS).then((next) => ahead(next, 1)),
      ahead(item, 2),
    ]);
  }

  offerActions() {
    const [left, right] = this.pair;
    const isGroups = this.tab === "groups";
    const offers = {
      keep: isGroups,
      drop: isGroups && right.state !== "dropped",
      keeper: isGroups && left.state !== "dropped",
      distinct: Boolean(right.media_id) && left.media_id !== right.media_id && !right.verdicts.includes("distinct"),
      ignore: Boolean(right.media_id),
      clear: right.verdicts.length > 0,
    };
    for (const [action, isOffered] of Object.entries(offers)) {
      Object.assign($(`[data-do=${action}]`), {
        disabled: !isOffered,
        hidden: !isGroups && ["keep", "drop", "keeper"].includes(action),
      });
    }
    $("[data-do=keep]").ariaPressed = right.verdicts.includes("keep");
  }

  async decide(action) {
    if (!this.isOnPairs || $(`[data-do=${action}]`).disabled) return;
    const [[left, right], { tab, limit, member }] = [this.pair, this];
    const shared = action === "ignore" && (await segmentOf(left, right));
    const segment = shared?.right?.[1] > shared?.right?.[0] && !shared.isGuess ? shared.right : [];
    const reply = await post("verdict", {
      action,
      left,
      right,
      segment,
      place: { tab, key: this.item.key, limit, member },
    });
    this.takeIn(reply.item, reply.totals);
    const now = this.pair[1];
    if (action === "drop" && now.state !== "dropped") toast(`Saved, but it stays: ${now.reason}.`, true);
    else if (action === "keeper" && this.pair[0].state !== "dropped")
      toast(`Saved, but the other stays too: ${this.pair[0].reason}.`, true);
    else toast(`Saved. ${action === "keep" && !now.verdicts.includes("keep") ? SAVED.clear : SAVED[action]}.`);
  }

  takeIn(item, totals) {
    items.forget();
    this.item = item;
    this.showTotals(totals);
    this.choose(Math.min(this.member, item.members.length - 1));
    this.list.change(this.place, { bytes: item.bytes, marked: item.members.some((member) => member.verdicts.length) });
  }

  async undo() {
    if (!this.totals.steps) return;
    const { place, totals } = await post("undo");
    this.showTotals(totals);
    items.forget();
    const line =
      place.tab === this.tab && this.isOnPairs ? this.list.lines.findIndex(({ key }) => key === place.key) : -1;
    await (line < 0 ? this.open(place.tab, place.key) : this.goTo(line));
    if (this.item && this.item.key === place.key) {
      await this.load(place.key, place.limit, place.member);
      this.takeIn(this.item, totals);
    }
    toast("Undone.");
  }

  async enter(place = this.place) {
    if (!this.list.lines[place]) return;
    $("#filters").reset();
    $("#filters").folder.value = this.list.lines[place].folder;
    await this.open("groups");
  }

  async keepFolder(place = this.place) {
    if (!this.list.lines[place]) return;
    this.showTotals((await post("keep-folder", {}, { folder: this.list.lines[place].folder })).totals);
    await this.open("folders");
    await this.goTo(Math.min(place, this.list.count - 1));
    toast("Saved. All of its files stay.");
  }

  showTotals(totals) {
    this.totals = totals;
    const plan = [
      el("b", "", number(totals.dropped)),
      ` of ${counted(totals.files, "file")} to drop · `,
      el("b", "", bytes(totals.bytes)),
      " · ",
    ];
    $("#totals").replaceChildren(...(totals.files ? plan : []), counted(totals.verdicts, "verdict"));
    $("#download").hidden = !totals.files;
    $("[data-do=undo]").disabled = !totals.steps;
  }
}
