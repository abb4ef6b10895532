// Fetching what is shown of a pair. The browser may store none of it, so the latest are held here.

import { get, remembering, request } from "./common.js";

async function load(path, id, at, side) {
  if (!id) throw new Error("A hash has no picture.");
  const response = await request("picture", { path, id, at, side });
  const image = Object.assign(new Image(), { src: URL.createObjectURL(await response.blob()), alt: "" });
  await image.decode();
  return {
    url: image.src,
    width: image.naturalWidth,
    height: image.naturalHeight,
    facts: JSON.parse(response.headers.get("X-Facts")),
  };
}

const release = (picture) => URL.revokeObjectURL(picture.url);
const [screen, whole, small] = [24, 4, 400].map((limit) => remembering(limit, load, release));
const stored = remembering(50, (left, right) => get("pair", { left, right }));
const overlays = remembering(50, (parameters) => get("overlay", parameters));
const middle = (times) => (times ? (times[0] + times[1]) / 2 : null);

export const thumbnail = (file) => small(file.path, file.media_id, null, 200);
export const fullPicture = (file, times) => whole(file.path, file.media_id, middle(times), 12000);
export const picture = (file, times) => screen(file.path, file.media_id, middle(times), null);

// What each has that the other lacks. A match knows its own segment.
export async function findings(left, right) {
  if (left.state === "query" || left.media_id === right.media_id) return { extras: [null, null] };
  return stored(left.media_id, right.media_id);
}

export async function segmentOf(left, right) {
  if (left.state === "query" || (left.kind !== "video" && right.kind !== "video")) return right.segment;
  const whole = (file) =>
    file.kind === "video" ? [0, Math.min(...[left, right].map((one) => one.duration_s ?? Infinity))] : null;
  return (
    (await findings(left, right)).segment ?? {
      left: whole(left),
      right: whole(right),
      isGuess: left.media_id !== right.media_id,
    }
  );
}

export async function overlay(left, right, segment) {
  if (left.media_id === right.media_id) return { warp: [1, 0, 0, 1, 0, 0], differences: [], isIdentical: true };
  if (segment?.isGuess) return null;
  const sides = Object.entries({ left, right }).flatMap(([side, file]) => [
    [`${side}_path`, file.path],
    [`${side}_id`, file.media_id],
    [`${side}_at`, middle(segment?.[side])],
  ]);
  const found = await overlays(Object.fromEntries(sides));
  return found.warp || !right.regions
    ? found
    : { warp: boxOntoBox(...right.regions), shared: right.regions, differences: [] };
}

export async function prefetch(left, right) {
  const segment = await segmentOf(left, right);
  await Promise.all([picture(left, segment?.left), picture(right, segment?.right)]);
  await overlay(left, right, segment);
}

function boxOntoBox(target, source) {
  const [across, down] = [0, 1].map((axis) => (target[axis + 2] - target[axis]) / (source[axis + 2] - source[axis]));
  return [across, 0, 0, down, target[0] - across * source[0], target[1] - down * source[1]];
}
