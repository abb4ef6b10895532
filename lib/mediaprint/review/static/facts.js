// What is said of a pair in words.

import { $, bytes, capital, clock, counted, cutText, el, folderOf, nameOf, plain, tag } from "./common.js";

const RELATIONS = {
  identical: "Equal bytes",
  same: "The same picture",
  edited: "An edited copy",
  partial: "They share a part",
  unverified: "Near a listed hash",
  marked: "Marked as copies",
};
const VERDICTS = {
  keep: "Marked keep",
  ignore: "Ignored",
  distinct: "Not a copy",
  copy: "Marked copy",
  keeper: "Your choice",
};

export function sayFinding({ left, right, overlay, segment }) {
  const words = right.relation === "same" && right.kind === "video" ? "The same video" : RELATIONS[right.relation];
  const notes = [
    right.score !== null && right.relation !== "identical" && `score ${right.score.toFixed(3)}`,
    segment?.left && segment.right && !segment.isGuess && timing(segment),
    overlay?.shared && "shared part in blue",
    overlay?.differences.length && `${counted(overlay.differences.length, "difference")} in yellow`,
    overlay?.throughout && (overlay.warp ? "they differ throughout" : "they could not be lined up"),
    overlay?.toned && !overlay.throughout && "tone or colour differs",
  ];
  const heading =
    words ?? (left.media_id === right.media_id ? RELATIONS.identical : "In one group, through other files");
  $("#finding").replaceChildren(el("span", "", heading), cutText("span", "quiet", notes.filter(Boolean).join(" · ")));
}

export function sayFacts({ left, right, read, extras, segment }) {
  const [one, other] = [left, right].map((file, side) => ({
    ...read[side],
    ...withValues(file),
    ...withValues({ kind: read[side]?.kind }),
  }));
  const times = segment && !segment.isGuess ? segment : {};
  // The left file's reason may be about a third one.
  const reason = left.anchor === null || left.state === "dropped" ? left.reason : null;
  $("#facts").replaceChildren(
    card({ ...one, reason }, other, extras[0], times.left, []),
    card(other, one, extras[1], times.right, right.verdicts),
  );
}

function timing({ left, right, backward }) {
  const speed = (right[1] - right[0]) / (left[1] - left[0]);
  const pace = Math.abs(speed - 1) > 0.04 ? `, the left at ${speed.toFixed(2)}× speed` : "";
  return `${clock(left[1] - left[0])} shared${pace}${backward ? ", backward" : ""}`;
}

function card(file, other, extra, times, verdicts) {
  const ownVerdicts = new Set([...verdicts, ...file.verdicts.filter((one) => ["keep", "ignore"].includes(one))]);
  const marks = [...ownVerdicts].map((verdict) => el("span", "tag marked", VERDICTS[verdict]));
  const isMore = (value) => value(file) > 1.001 * value(other);
  const value = (text, isBetter) => text && el("span", isBetter ? "more" : "", text);
  const values = [
    value(file.format?.toUpperCase()),
    value(
      file.width && `${file.width} × ${file.height}`,
      isMore((one) => one.width * one.height),
    ),
    value(file.size && bytes(file.size)),
    value(
      file.duration_s && clock(file.duration_s),
      isMore((one) => Math.round(one.duration_s)),
    ),
    value(
      file.kind === "video" && "has_audio" in file && (file.has_audio ? "sound" : "silent"),
      isMore((one) => Number(one.has_audio)),
    ),
    value(times && `shared ${times[1] > times[0] ? `${clock(times[0])}–${clock(times[1])}` : `at ${clock(times[0])}`}`),
    value(file.collection && file.collection !== "default" && `in ${plain(file.collection)}`),
    ...Object.entries(file.attributes).map(([name, text]) =>
      el("span", text === (other.attributes[name] ?? text) ? "" : "differs", plain(`${name}: ${text ?? ""}`)),
    ),
  ];
  // The stored words are those of a plan's reason, and either side may be looked at here.
  const holds = extra?.replace("its keeper", "the other");
  const reason = file.reason && file.reason !== extra && plain(capital(file.reason));
  return el(
    "div",
    "",
    el("p", "title", cutText("b", "", nameOf(file.path), file.path), ...marks, tag(file.state)),
    cutText("p", "start quiet", folderOf(file.path)),
    el("p", "values", ...values),
    el("p", "values", holds && el("span", "extra", plain(capital(holds))), reason && el("span", "quiet", reason)),
  );
}

const withValues = (facts) =>
  Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== null && value !== undefined));
