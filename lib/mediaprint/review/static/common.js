// Elements, numbers as words, and requests. A name only ever becomes a text node.

export const $ = (selector) => document.querySelector(selector);

export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

// Control and direction characters are spelt out, or one name could pass for another.
const UNSEEN = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
export const plain = (text) =>
  String(text).replace(UNSEEN, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
export const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export function cutText(tag, className, text, title = text) {
  return Object.assign(el(tag, `cut ${className}`, el("bdi", "", plain(text))), { title: plain(title) });
}

export const number = (value) => value.toLocaleString("en");
export const counted = (count, word, words = `${word}s`) => `${number(count)} ${count === 1 ? word : words}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const tag = (word) => el("span", `tag ${word}`, capital(word));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function bytes(size) {
  const power = clamp(Math.floor(Math.log10(size || 1) / 3), 0, 5);
  const value = size / 1000 ** power;
  return `${value.toFixed(power && value < 100 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB", "PB"][power]}`;
}

export function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

let toastTimer;
export function toast(text, isFault = false) {
  Object.assign($("#toast"), { textContent: plain(text), className: isFault ? "fault" : "", hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), isFault ? 6000 : 1800);
}

export async function request(path, parameters = {}, options = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== null && value !== undefined && value !== "");
  const response = await fetch(`${path}?${new URLSearchParams(given)}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("mediaprint review is no longer running.");
  });
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => ({}))).error ?? `The server answered ${response.status}.`);
}

export const get = async (path, parameters) => (await request(path, parameters)).json();

export async function post(path, body = {}, parameters = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(path, parameters, options)).json();
}

// The latest results of an asynchronous function. A failure is not remembered.
export function remembering(limit, load, release = () => {}) {
  const known = new Map();
  const call = (...given) => {
    const key = JSON.stringify(given);
    const result = known.get(key) ?? load(...given);
    result.catch(() => known.delete(key));
    known.delete(key);
    known.set(key, result);
    if (known.size > limit) {
      const [[oldest, dropped]] = known;
      known.delete(oldest);
      dropped.then(release, () => {});
    }
    return result;
  };
  return Object.assign(call, { forget: () => known.clear() });
}
