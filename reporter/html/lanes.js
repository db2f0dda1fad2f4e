// The timeline: busy CPUs over time, and a lane for each thread, process or program.  Dragging over
// it chooses a stretch.  Each picture has a pixel for each slice, and the browser stretches it.

const LEADERS = 5; // functions with a colour of their own
const LANE_PIXELS = 32, CHART_PIXELS = 96;
const LANES_IN_SIGHT = 4;
const LEAST_DRAG = 4; // pixels

// The layers of a picture, from the bottom up, by their colours.
const LAYERS = [...Array.from({ length: LEADERS }, (_, i) => `leader-${i}`), "rest", "lock", "ready", "asleep"];
const [REST, LOCKED, STARVED, ASLEEP] = [0, 1, 2, 3].map((step) => LEADERS + step);

class Lanes {
  area = byId("lanes-area");
  ruler = byId("ruler");
  leaders = byFunction(spotsIn(frameTimes(whole, ALL_SLICES, WORKING).entries()))
    .filter(({ fn }) => whole.figures.rows.has(fn))
    .filter(({ time }, i, [first]) => i < LEADERS && time >= first.time / 50).map(({ fn }) => fn);
  /** The layer of each frame's work. */
  layers = timedFrames.map((_, frame) => (this.leaders.indexOf(charged(frame, "own").fn) + 1 || REST + 1) - 1);
  /** @type {List<Scope>} */
  list = new List("lanes", { cells: (scope) => this.cells(scope), choose: toggleScope });
  /** @type {{x: number, slice: number, moved: boolean} | undefined} */
  drag;

  constructor() {
    this.showLegend();
    this.showRuler();
    this.listen();
    watch(["team"], () => {
      const lanes = [...state.team?.scopes ?? []].sort((a, b) => Number(a.idle) - Number(b.idle));
      this.area.style.setProperty("--who", `${Math.max(greatest(lanes, ({ name }) => name.length), 12) + 1}ch`);
      this.area.classList.toggle("alone", !lanes.length);
      byId("heighten").hidden = lanes.length <= LANES_IN_SIGHT;
      this.list.show(lanes);
    });
    watch(["team", "scope"], () => this.list.moveTo(this.list.items.indexOf(state.scope)));
    watch(["dark"], () => {
      this.showChart();
      this.list.draw();
    });
    watch(["stretch"], () => this.mark(state.stretch));
  }

  /**
   * @param {number} frame
   * @param {number} doing a cell's state
   */
  layerOf(frame, doing) {
    return doing === WORKING ? this.layers[frame] : [ASLEEP, STARVED, ASLEEP, ASLEEP][doing - 1] ?? LOCKED;
  }

  /**
   * For each slice, the mean number of threads in each layer.  A process's idle threads are left out.
   * @param {Scope} scope
   */
  measure(scope) {
    const times = new Float64Array(sliceCount * LAYERS.length);
    eachCell(scope.tracks, ALL_SLICES, (frame, doing, time, slice) => {
      times[slice * LAYERS.length + this.layerOf(frame, doing)] += matters(scope, doing) ? time : 0;
    });
    return Array.from({ length: sliceCount }, (_, slice) => {
      const length = lengthOf({ first: slice, end: slice + 1 });
      return times.subarray(slice * LAYERS.length, (slice + 1) * LAYERS.length).map((time) => time / length);
    });
  }

  /**
   * @param {number[][]} columns for each slice, each layer's share of the height
   * @param {number} height
   */
  picture(columns, height) {
    const canvas = Object.assign(document.createElement("canvas"), { width: sliceCount, height });
    const pen = penOf(canvas), style = getComputedStyle(this.area);
    const tops = columns.map(() => height);
    // The last slice may be a short one.
    canvas.style.width = `${100 * sliceCount * timeline.width / lengthOf(ALL_SLICES)}%`;
    LAYERS.forEach((colour, layer) => {
      pen.fillStyle = style.getPropertyValue(`--${colour}`);
      columns.forEach((column, slice) => {
        const size = (column[layer] ?? 0) * height;
        if (size) {
          const bottom = Math.round(tops[slice]);
          tops[slice] -= size;
          pen.fillRect(slice, bottom, 1, Math.round(tops[slice]) - bottom);
        }
      });
    });
    return element("span", "picture", canvas);
  }

  /**
   * A full lane is one thread's time, or all the time of a process that has more.
   * @param {Scope} scope
   */
  cells(scope) {
    const columns = this.measure(scope).map((column) => {
      const full = Math.max(sumOf(column), 1);
      return Array.from(column, (threads) => threads / full);
    });
    return [scopeCell(scope), this.picture(columns, LANE_PIXELS)];
  }

  showChart() {
    const columns = this.measure(whole).map((column) => column.subarray(0, LOCKED));
    // Samples are placed only so finely, which makes single slices overshoot.
    const usual = columns.map(sumOf).sort((a, b) => a - b)[Math.floor(0.98 * (sliceCount - 1))];
    const top = Math.max(Math.ceil(usual - 0.2), Math.ceil(data.scaling?.cpus ?? 1), 1);
    const label = element("span", "scale", "Busy CPUs", element("span", "faint", `0 to ${top}`));
    const shares = columns.map((column) => Array.from(column, (cpus) => cpus / top));
    byId("chart").replaceChildren(label, this.picture(shares, CHART_PIXELS));
  }

  showLegend() {
    const times = new Float64Array(LAYERS.length);
    eachCell(whole.tracks, ALL_SLICES, (frame, doing, time) => {
      times[this.layerOf(frame, doing)] += time;
    });
    const states = /** @type {[number, string][]} */ ([
      [REST, "other work"], [LOCKED, "waits for a lock"], [STARVED, "waits for a CPU"], [ASLEEP, "waits"],
    ]).filter(([layer]) => times[layer] > sumOf(times.subarray(0, LOCKED)) / 100 && (layer < LOCKED || teams.length));
    byId("lanes-legend").replaceChildren(
      ...this.leaders.map((fn, layer) =>
        titled(fn.name, link(() => choose({ selected: fn }), swatch(LAYERS[layer]), cutInMiddle(fn.bareName)))),
      ...states.map(([layer, text]) => element("span", "", swatch(LAYERS[layer]), text)));
  }

  showRuler() {
    const length = lengthOf(ALL_SLICES);
    const power = 10 ** Math.floor(Math.log10(length / 8));
    const step = power * ([1, 2, 5].find((factor) => length / (factor * power) <= 8) ?? 10);
    for (let at = Math.ceil(timeline.start / step) * step; at < timeline.end - length / 20; at += step) {
      const tick = element("span", "", `${at / 1e6} s`);
      tick.style.left = `${100 * (at - timeline.start) / length}%`;
      this.ruler.append(tick);
    }
  }

  /** @param {number} x */
  sliceAt(x) {
    const { left, width } = this.ruler.getBoundingClientRect();
    const slice = Math.floor((x - left) / width * lengthOf(ALL_SLICES) / timeline.width);
    return Math.max(0, Math.min(slice, sliceCount - 1));
  }

  listen() {
    this.area.addEventListener("pointerdown", ({ button, clientX: x }) => {
      const { left, right } = this.ruler.getBoundingClientRect();
      this.drag = !button && x >= left - LEAST_DRAG && x <= right ?
        { x, slice: this.sliceAt(x), moved: false } : undefined;
    });
    this.area.addEventListener("pointermove", (event) => this.move(event));
    this.area.addEventListener("pointerup", ({ clientX }) => {
      if (this.drag?.moved) {
        narrowTo(this.draggedTo(clientX));
        this.mark(state.stretch);
      }
      this.drag = undefined;
    });
    this.area.addEventListener("pointercancel", () => {
      this.drag = undefined;
      this.mark(state.stretch);
    });
    byId("chart").addEventListener("keydown", (event) => this.press(event));
    byId("heighten").addEventListener("click", () =>
      byId("heighten").setAttribute("aria-pressed", `${document.body.classList.toggle("heightened")}`));
    byId("widen").addEventListener("click", () => choose({ stretch: undefined }));
  }

  /** @param {number} x */
  draggedTo(x) {
    const ends = [this.drag?.slice ?? 0, this.sliceAt(x)];
    return { first: Math.min(...ends), end: Math.max(...ends) + 1 };
  }

  /** @param {PointerEvent} event */
  move({ clientX, pointerId, buttons, target }) {
    if (this.drag && buttons && (this.drag.moved || Math.abs(clientX - this.drag.x) >= LEAST_DRAG)) {
      // From here on, the lane under the pointer gets no click.
      this.area.setPointerCapture(pointerId);
      this.drag.moved = true;
      this.mark(this.draggedTo(clientX));
    } else if (target instanceof HTMLCanvasElement) {
      const lane = this.list.items[Number(target.closest(".row")?.getAttribute("aria-posinset")) - 1];
      target.title = this.describe(lane ?? whole, this.sliceAt(clientX));
    }
  }

  /**
   * @param {Scope} scope
   * @param {number} slice
   */
  describe(scope, slice) {
    const stretch = { first: slice, end: slice + 1 };
    const [leader] = byFunction(spotsIn(frameTimes(scope, stretch, WORKING).entries()));
    const { working, waits } = splitIn(scope, stretch);
    const [wait] = longestFirst(waits);
    const lines = [`${formatStretch(stretch)}: ${(working * scope.weight / lengthOf(stretch)).toFixed(1)} CPUs busy`];
    return [...lines, ...leader ? [`works in ${leader.fn.shortName}`] : [],
      ...wait ? [`waits in ${wait.call.bareName}${wait.user ? ` from ${wait.user.bareName}` : ""}`] : []].join("\n");
  }

  /**
   * Left and Right move the stretch, and with Shift its end alone.
   * @param {KeyboardEvent} event
   */
  press(event) {
    const step = Math.ceil(sliceCount / 20) * ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0);
    const { first, end } = state.stretch ?? { first: 0, end: 0 };
    if (event.key === "Escape") {
      choose({ stretch: undefined });
    } else if (step && (event.shiftKey || !state.stretch)) {
      narrowTo({ first, end: Math.max(first + 1, Math.min(end + step, sliceCount)) }, true);
    } else if (step && !event.altKey) {
      const shift = Math.max(-first, Math.min(step, sliceCount - end));
      narrowTo({ first: first + shift, end: end + shift }, true);
    }
  }

  /** @param {Stretch | undefined} stretch */
  mark(stretch) {
    const { first, end } = stretch ?? ALL_SLICES;
    const percent = (/** @type {number} */ time) => `${100 * time / lengthOf(ALL_SLICES)}%`;
    byId("before").style.width = percent(lengthOf({ first: 0, end: first }));
    byId("after").style.width = percent(lengthOf({ first: end, end: sliceCount }));
    byId("veil").hidden = byId("widen").hidden = !stretch;
    byId("stretch").textContent = stretch ? formatStretch(stretch) : "Drag over a stretch to narrow every pane.";
    byId("stretch").classList.toggle("chosen", Boolean(stretch));
  }
}

/**
 * @param {Stretch} stretch
 * @param {boolean} passing
 */
function narrowTo(stretch, passing = false) {
  choose({ stretch: stretch.end - stretch.first < sliceCount ? stretch : undefined }, passing);
}
