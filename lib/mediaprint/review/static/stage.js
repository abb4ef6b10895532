// Two pictures or videos with one zoom. Places in a picture are shares of its width and height.

import { $, clamp, el, plain } from "./common.js";

const MOST_ZOOM = 64;
const WHOLE = [0, 0, 1, 1];
const SVG = "http://www.w3.org/2000/svg";

class Pane {
  constructor(element) {
    Object.assign(this, {
      element,
      marks: document.createElementNS(SVG, "svg"),
      label: el("span", "label cut"),
      note: el("span", "note"),
    });
    element.append(this.marks, this.label, this.note);
  }

  show(medium, width, height) {
    this.medium?.remove();
    Object.assign(this, { medium, width, height });
    this.marks.replaceChildren();
    if (!medium) return;
    medium.classList.add("medium");
    Object.assign(medium.style, { width: `${width}px`, height: `${height}px` });
    this.element.prepend(medium);
  }

  say(text = "") {
    Object.assign(this.note, { textContent: plain(text), className: this.medium ? "note" : "note alone" });
  }

  get fit() {
    return Math.min(this.element.clientWidth / this.width, this.element.clientHeight / this.height);
  }

  // The view at `scale` whose middle is as near to `centre` as the picture's edges allow.
  view(scale, centre) {
    const [width, height] = [this.width * scale, this.height * scale];
    const edge = (room, size, share) =>
      size <= room ? (room - size) / 2 : clamp(room / 2 - share * size, room - size, 0);
    return new DOMMatrix([
      width,
      0,
      0,
      height,
      edge(this.element.clientWidth, width, centre.x),
      edge(this.element.clientHeight, height, centre.y),
    ]);
  }

  draw(view, shared, differences) {
    this.at = view;
    this.medium.style.transform = view.scale(1 / this.width, 1 / this.height).toString();
    this.medium.classList.toggle(
      "coarse",
      Math.hypot(view.a, view.b) > 4 * this.width && view.a > this.element.clientWidth,
    );
    const paths = differences.map((outline) => ["differs", outline]);
    if (shared) paths.unshift(["outside", outline(view, WHOLE) + shared], ["shared", shared]);
    this.marks.replaceChildren(...paths.map(([kind, points]) => shape(kind, points)));
  }
}

export class Stage {
  element = $("#stage");
  left = new Pane($("#left"));
  right = new Pane($("#right"));
  front = null; // while flipping, the pane that is seen

  constructor(onZoom) {
    this.onZoom = onZoom;
    this.reset();
    new ResizeObserver(() => this.draw()).observe(this.element);
    this.element.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event);
    });
    this.element.addEventListener("dblclick", (event) => this.zoomBy(this.zoom > 1 ? 0 : 4, event));
    this.element.addEventListener("pointermove", (event) => {
      if (event.buttons === 1) this.moveBy(-event.movementX, -event.movementY, this.paneAt(event));
    });
  }

  reset() {
    Object.assign(this, { zoom: 1, centre: new DOMPoint(0.5, 0.5), overlay: null });
  }

  flip(front = this.front === this.right ? this.left : this.right) {
    this.front = front;
    this.element.classList.toggle("flipped", Boolean(front));
    for (const pane of [this.left, this.right]) pane.element.classList.toggle("behind", pane !== front);
    this.draw();
  }

  zoomBy(factor, event) {
    const zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    const pane = event && this.paneAt(event);
    if (pane?.medium) {
      // What is under the pointer stays there.
      const box = pane.element.getBoundingClientRect();
      const { x, y } = this.toLeft(pane).transformPoint({ x: event.clientX - box.left, y: event.clientY - box.top });
      this.centre = new DOMPoint(
        x + ((this.centre.x - x) * this.zoom) / zoom,
        y + ((this.centre.y - y) * this.zoom) / zoom,
      );
    }
    const [difference] = this.overlay?.differences ?? [];
    if (!event && this.zoom === 1 && difference) {
      this.centre = new DOMPoint((difference[0] + difference[2]) / 2, (difference[1] + difference[3]) / 2);
    }
    this.zoom = zoom;
    this.draw();
    if (zoom > 1) this.onZoom();
  }

  moveBy(across, down, pane = this.left) {
    if (!pane.medium) return;
    const { x, y } = this.toLeft(pane).transformPoint({ x: across, y: down, w: 0 });
    this.centre = new DOMPoint(this.centre.x + x, this.centre.y + y);
    this.draw();
  }

  draw() {
    const { left, right, warp, zoom } = this;
    if (!this.element.clientWidth) return;
    const views = [left, right].map((pane) => pane.medium && pane.view(pane.fit * zoom, this.centre));
    if (left.medium) {
      this.centre = views[0]
        .inverse()
        .transformPoint({ x: left.element.clientWidth / 2, y: left.element.clientHeight / 2 });
      if (right.medium && this.overlay?.warp && (this.front || zoom > 1)) views[1] = this.following(views[0]);
    }
    const { shared, differences = [] } = this.overlay ?? {};
    const marked = [views[0], views[1]?.multiply(warp.inverse())];
    [left, right].forEach((pane, side) => {
      if (!pane.medium) return;
      const isCut = shared?.[side].some((edge, place) => Math.abs(edge - WHOLE[place]) > 0.035);
      pane.draw(
        views[side],
        isCut && outline(views[side], shared[side]),
        differences.map((box) => outline(marked[side], box)),
      );
    });
    this.element.classList.toggle("zoomed", zoom > 1);
    $("#zoom").textContent = zoom > 1 ? `${zoom.toFixed(zoom < 10 ? 1 : 0)}×` : "Fit";
  }

  // The right picture with the same things in the middle, at the same size. To flip, it is also turned as the left one is.
  following(leftView) {
    const laid = leftView.multiply(this.warp);
    if (this.front) return laid;
    const scale = Math.sqrt(Math.abs(laid.a * laid.d - laid.b * laid.c) / (this.right.width * this.right.height));
    return this.right.view(scale, this.warp.inverse().transformPoint(this.centre));
  }

  get warp() {
    return new DOMMatrix(this.overlay?.warp ?? undefined);
  }

  paneAt(event) {
    return this.right.element.contains(event.target) ? this.right : this.left;
  }

  toLeft(pane) {
    return pane === this.left ? pane.at.inverse() : this.warp.multiply(pane.at.inverse());
  }
}

function outline(view, [left, top, right, bottom]) {
  const corners = [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ].map(([x, y]) => view.transformPoint({ x, y }));
  return `M${corners.map(({ x, y }) => `${x} ${y}`).join("L")}Z`;
}

function shape(kind, points) {
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("class", kind);
  path.setAttribute("d", points);
  return path;
}
