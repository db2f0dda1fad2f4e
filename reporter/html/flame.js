// The flame graph: callers above callees, drawn on a canvas that covers only the rows in sight.

const FRAME_HEIGHT = 19;
const FLAME_HINT = "Click a frame to select it, double-click to zoom.  " +
  "Keys: arrows move, Enter zooms, Escape resets.";

// Where each node of a scope's stacks lies.  Node 0 is the root and parents come before their
// children, so that no pass recurses, however deep the stacks are.
class FlameLayout {
  constructor(stacks) {
    const count = stacks.parent.length;
    Object.assign(this, stacks);
    this.total = Float64Array.from(this.self);
    for (let node = count - 1; node > 0; node--) {
      this.total[this.parent[node]] += this.total[node];
    }
    this.children = Array.from({ length: count }, () => []);
    for (let node = 1; node < count; node++) {
      this.children[this.parent[node]].push(node);
    }
    this.left = new Float64Array(count);
    this.depth = new Uint32Array(count);
    this.rows = [];
    for (let row = [0]; row.length; row = row.flatMap((node) => this.placeChildren(node))) {
      this.rows.push(row);
    }
  }

  placeChildren(node) {
    let left = this.left[node];
    for (const child of this.children[node].sort((a, b) => this.total[b] - this.total[a])) {
      this.left[child] = left;
      this.depth[child] = this.depth[node] + 1;
      left += this.total[child];
    }
    return this.children[node];
  }

  // The time of the stacks that hold a function for which MATCHES is true, each counted once.
  timeUnder(matches) {
    const inside = new Uint8Array(this.parent.length);
    let time = 0;
    for (let node = 1; node < inside.length; node++) {
      inside[node] = inside[this.parent[node]] || matches(this.functions[node]);
      time += inside[node] * this.self[node];
    }
    return time;
  }
}

class Flame {
  constructor() {
    this.box = byId("flame");
    this.canvas = this.box.querySelector("canvas");
    this.listen();
    state.watch(["scope"], () => this.load());
    state.watch(["scope", "query"], () => this.countMatches());
    state.watch(["scope", "query", "selected", "dark"], () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  listen() {
    const onFrame = (type, act) => this.canvas.addEventListener(type, (event) => {
      const node = this.nodeAt(event);
      if (node !== undefined) {
        act(node);
      }
    });
    onFrame("click", (node) => this.moveTo(node));
    onFrame("dblclick", (node) => this.zoomTo(node));
    this.canvas.addEventListener("mousemove", (event) => this.describe(this.nodeAt(event)));
    this.canvas.addEventListener("mouseleave", () => this.describe());
    this.box.addEventListener("scroll", () => this.draw());
    this.box.addEventListener("keydown", (event) => this.press(event));
    byId("unzoom").addEventListener("click", () => {
      this.zoomTo(0);
      this.box.focus();
    });
    byId("enlarge").addEventListener("click", ({ target }) => {
      target.setAttribute("aria-pressed", document.body.classList.toggle("enlarged"));
    });
  }

  load() {
    this.layout = new FlameLayout(state.scope.stacks);
    this.cursor = undefined;
    this.zoom = 0;
    const height = this.layout.rows.length * FRAME_HEIGHT;
    byId("flame-sheet").style.height = `${height}px`;
    byId("unzoom").disabled = true;
    if (state.scope === profile.whole) {
      document.body.style.setProperty("--wanted", `${Math.max(height + 70, profile.teams.length ? 300 : 130)}px`);
    }
    this.describe();
  }

  countMatches() {
    const time = state.query && this.layout.timeUnder((fn) => state.matches(fn));
    byId("matched").textContent = state.query && `matched ${timeAndShare(time)}`;
  }

  nameOf(node) {
    return node ? this.layout.functions[node].name : state.scope.name;
  }

  describe(node = this.cursor) {
    const { total, self } = this.layout;
    byId("frame").textContent = node === undefined ? FLAME_HINT :
      `${timeAndShare(total[node])}, self ${formatTime(self[node])}:  ${this.nameOf(node)}`;
  }

  // A node's left and right edges in pixels.  Those above the zoomed node overflow the canvas.
  edges(node) {
    const { left, total } = this.layout;
    const scale = this.width / (total[this.zoom] || 1);
    const start = (left[node] - left[this.zoom]) * scale;
    return [Math.max(start, 0), Math.min(start + total[node] * scale, this.width)];
  }

  nodeAt({ offsetX, offsetY }) {
    const row = this.layout.rows[Math.floor((offsetY + this.box.scrollTop) / FRAME_HEIGHT)];
    return row?.find((node) => {
      const [left, right] = this.edges(node);
      return left <= offsetX && offsetX < right;
    });
  }

  zoomTo(node) {
    this.zoom = node;
    byId("unzoom").disabled = node === 0;
    this.draw();
  }

  moveTo(node) {
    this.cursor = node;
    const top = this.layout.depth[node] * FRAME_HEIGHT;
    const room = this.box.clientHeight - FRAME_HEIGHT;
    this.box.scrollTop = Math.min(top, Math.max(this.box.scrollTop, top - room));
    this.describe();
    state.set({ selected: this.layout.functions[node] ?? state.selected });
  }

  neighbour(key) {
    const { parent, children, rows, depth } = this.layout;
    const node = this.cursor ?? 0;
    const row = rows[depth[node]];
    let deepest = node;
    while (key === "End" && children[deepest].length) {
      deepest = children[deepest][0];
    }
    return {
      ArrowUp: parent[node],
      ArrowDown: children[node][0] ?? node,
      ArrowLeft: row[row.indexOf(node) - 1] ?? node,
      ArrowRight: row[row.indexOf(node) + 1] ?? node,
      Home: 0,
      End: deepest,
    }[key];
  }

  press(event) {
    const next = this.neighbour(event.key);
    if (next !== undefined) {
      const [left, right] = this.edges(next);
      if (right <= left) {
        this.zoomTo(next);
      }
      this.moveTo(next);
    } else if (event.key === "Enter") {
      this.zoomTo(this.cursor ?? 0);
    } else if (event.key === "Escape") {
      this.zoomTo(0);
    } else {
      return;
    }
    event.preventDefault();
  }

  draw() {
    const { clientHeight, scrollTop } = this.box;
    this.width = byId("flame-sheet").clientWidth;
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = clientHeight * devicePixelRatio;
    this.canvas.style.width = `${this.width}px`;
    this.canvas.style.height = `${clientHeight}px`;
    const pen = this.canvas.getContext("2d");
    const style = getComputedStyle(this.box);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${style.fontFamily}`;
    pen.textBaseline = "middle";
    const first = Math.floor(scrollTop / FRAME_HEIGHT);
    const end = Math.ceil((scrollTop + clientHeight) / FRAME_HEIGHT);
    for (const row of this.layout.rows.slice(first, end)) {
      this.drawRow(pen, style, row, this.layout.depth[row[0]] * FRAME_HEIGHT - scrollTop);
    }
  }

  // Of a crowd of frames thinner than a pixel, the one over its middle is drawn.
  drawRow(pen, style, row, top) {
    for (const node of row) {
      const edges = this.edges(node);
      const [left, right] = edges.map(Math.round);
      if (right > left || (node === this.cursor && edges[1] > edges[0])) {
        this.drawFrame(pen, style, node, left, top, Math.max(right - left, 1));
      }
    }
  }

  drawFrame(pen, style, node, left, top, width) {
    const fn = this.layout.functions[node];
    const matched = Boolean(state.query && fn && state.matches(fn));
    const faded = (state.query && !matched) || this.layout.depth[node] < this.layout.depth[this.zoom];
    const inner = width > 3 ? width - 1 : width;
    pen.globalAlpha = faded ? 0.45 : 1;
    pen.fillStyle = style.getPropertyValue(matched ? "--match" : `--${this.layout.kinds[node]}`);
    pen.fillRect(left, top, inner, FRAME_HEIGHT - 1);
    pen.globalAlpha = faded ? 0.75 : 1;
    pen.fillStyle = pen.strokeStyle = style.color;
    if (node === this.cursor || (fn && fn === state.selected && width > 3)) {
      pen.lineWidth = node === this.cursor ? 2 : 1;
      pen.strokeRect(left + 0.5, top + 0.5, inner - 1, FRAME_HEIGHT - 2);
    }
    if (width > 28) {
      const fits = fn && pen.measureText(fn.shortName).width <= width - 9;
      const name = fits ? fn.shortName : fn?.bareName ?? state.scope.name;
      pen.fillText(fitText(pen, name, width - 9), left + 4, top + FRAME_HEIGHT / 2);
    }
  }
}

function fitText(pen, text, width) {
  let length = Math.min(text.length, Math.ceil(width / 3));
  const cut = () => length < text.length ? `${text.slice(0, length)}…` : text;
  for (let needed; length > 0 && (needed = pen.measureText(cut()).width) > width;) {
    length = Math.floor(length * width / needed);
  }
  return cut();
}
