// The flame graph: callers above callees, drawn on a canvas that covers only the rows in sight.

const FRAME_HEIGHT = 19;
const FLAME_HINT = "Callers stand above callees. Click to select, double-click to zoom; " +
  "arrows, Enter and Escape work too.";

class Flame {
  box = byId("flame");
  canvas = control("flame-canvas", HTMLCanvasElement);
  layout = new FlameLayout(noStacks());
  width = 0;
  /** @type {FlameNode | undefined} */
  cursor;

  constructor() {
    this.listen();
    watch(["figures"], () => this.load());
    watch(["figures", "query"], () => this.showMatches());
    watch(["figures", "query", "selected", "zoom", "dark"], () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  get zoomed() {
    return this.layout.nodes[state.zoom] ?? this.layout.nodes[0];
  }

  listen() {
    this.canvas.addEventListener("click", (event) => this.moveTo(this.nodeAt(event), false));
    this.canvas.addEventListener("dblclick", (event) =>
      choose({ zoom: this.nodeAt(event)?.index ?? state.zoom }));
    this.canvas.addEventListener("mousemove", (event) => this.describe(this.nodeAt(event)));
    this.canvas.addEventListener("mouseleave", () => this.describe());
    this.box.addEventListener("scroll", () => this.draw());
    this.box.addEventListener("keydown", (event) => this.press(event));
    byId("unzoom").addEventListener("click", () => {
      choose({ zoom: 0 });
      this.box.focus();
    });
    byId("enlarge").addEventListener("click", () =>
      byId("enlarge").setAttribute("aria-pressed", `${document.body.classList.toggle("enlarged")}`));
  }

  load() {
    this.layout = new FlameLayout(state.figures.stacks);
    this.cursor = undefined;
    byId("flame-sheet").style.height = `${this.layout.rows.length * FRAME_HEIGHT}px`;
    this.describe();
  }

  /** Add up the stacks that hold a match, each once, and scroll to the widest. */
  showMatches() {
    const { stacks } = state.figures;
    const inside = [false];
    let time = 0;
    for (const { parent, fn, total } of stacks.slice(1)) {
      time += !inside[parent] && isMatch(fn) ? total : 0;
      inside.push(inside[parent] || isMatch(fn));
    }
    byId("matched").textContent = state.query && `matched ${timeAndShare(time)}`;
    const matches = this.layout.nodes.filter(({ fn }) => isMatch(fn));
    const most = greatest(matches, ({ total }) => total);
    const widest = matches.find(({ total }) => total === most);
    if (widest) {
      this.box.scrollTop = (widest.depth + 0.5) * FRAME_HEIGHT - this.box.clientHeight / 2;
    }
  }

  describe(node = this.cursor) {
    const name = node?.fn?.shortName ?? state.scope.name;
    byId("frame").textContent = node ?
      `${timeAndShare(node.total)}, self ${formatTime(node.self)}:  ${name}` : FLAME_HINT;
    this.canvas.title = node?.fn && node.fn.name !== name ? node.fn.name : "";
  }

  /**
   * A node's left and right edges in pixels.  Those above the zoomed node overflow the canvas.
   * @param {FlameNode} node
   */
  edges({ left, total }) {
    const scale = this.width / (this.zoomed.total || 1);
    const start = (left - this.zoomed.left) * scale;
    return [Math.max(start, 0), Math.min(start + total * scale, this.width)];
  }

  /** @param {MouseEvent} event */
  nodeAt({ offsetX, offsetY }) {
    const row = this.layout.rows[Math.floor((offsetY + this.box.scrollTop) / FRAME_HEIGHT)];
    return row?.find((node) => {
      const [left, right] = this.edges(node);
      return left <= offsetX && offsetX < right;
    });
  }

  /**
   * @param {FlameNode | undefined} node
   * @param {boolean} passing
   */
  moveTo(node, passing) {
    if (!node) {
      return;
    }
    this.cursor = node;
    const top = node.depth * FRAME_HEIGHT;
    const room = this.box.clientHeight - FRAME_HEIGHT;
    this.box.scrollTop = Math.min(top, Math.max(this.box.scrollTop, top - room));
    const [left, right] = this.edges(node);
    choose({ selected: node.fn ?? state.selected, zoom: right > left ? state.zoom : node.index }, passing);
    this.describe();
    this.draw();
  }

  /** @param {string} key */
  neighbour(key) {
    const node = this.cursor ?? this.layout.nodes[0];
    const row = this.layout.rows[node.depth];
    let deepest = node;
    while (key === "End" && deepest.children.length) {
      [deepest] = deepest.children;
    }
    return {
      ArrowUp: node.parent ?? node,
      ArrowDown: node.children[0] ?? node,
      ArrowLeft: row[row.indexOf(node) - 1] ?? node,
      ArrowRight: row[row.indexOf(node) + 1] ?? node,
      Home: this.layout.nodes[0],
      End: deepest,
    }[key];
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const next = event.altKey ? undefined : this.neighbour(event.key);
    if (next) {
      this.moveTo(next, true);
    } else if (event.key === "Enter") {
      choose({ zoom: this.cursor?.index ?? 0 });
    } else if (event.key === "Escape") {
      choose({ zoom: 0 });
    } else {
      return;
    }
    event.preventDefault();
  }

  draw() {
    const { clientHeight, scrollTop } = this.box;
    control("unzoom", HTMLButtonElement).disabled = !this.zoomed.index;
    this.width = byId("flame-sheet").clientWidth;
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = clientHeight * devicePixelRatio;
    this.canvas.style.width = `${this.width}px`;
    this.canvas.style.height = `${clientHeight}px`;
    const pen = penOf(this.canvas);
    const style = getComputedStyle(this.box);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${style.fontFamily}`;
    pen.textBaseline = "middle";
    const first = Math.floor(scrollTop / FRAME_HEIGHT);
    const end = Math.ceil((scrollTop + clientHeight) / FRAME_HEIGHT);
    for (const node of this.layout.rows.slice(first, end).flat()) {
      // Of a crowd of frames thinner than a pixel, the one over its middle is drawn.
      const edges = this.edges(node);
      const [left, right] = edges.map(Math.round);
      if (right > left || ((node === this.cursor || isMatch(node.fn)) && edges[1] > edges[0])) {
        const top = node.depth * FRAME_HEIGHT - scrollTop;
        this.drawFrame(pen, style, node, left, top, Math.max(right - left, 1));
      }
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {CSSStyleDeclaration} style
   * @param {FlameNode} node
   * @param {number} left
   * @param {number} top
   * @param {number} width
   */
  drawFrame(pen, style, node, left, top, width) {
    const { fn } = node;
    const matched = isMatch(fn);
    const faded = (state.query && !matched) || node.depth < this.zoomed.depth;
    const inner = width > 3 ? width - 1 : width;
    pen.globalAlpha = faded ? 0.45 : 1;
    pen.fillStyle = style.getPropertyValue(matched ? "--match" : `--${node.kind}`);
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

/** @returns {StackNode[]} */
function noStacks() {
  return [{ parent: 0, kind: "other", self: 0, total: 0 }];
}

/**
 * TEXT within WIDTH pixels: without its arguments, and then without its middle.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} width
 */
function fitText(pen, text, width) {
  if (pen.measureText(text).width <= width) {
    return text;
  }
  const name = text.replace(/<\.\.\.>|\(\.\.\.\).*| \(inline\)/g, "");
  let length = Math.min(name.length, Math.ceil(width / 3));
  const cut = () => {
    const tail = length > 8 ? Math.floor(length / 2) : 0;
    return length < name.length ? `${name.slice(0, length - tail)}…${name.slice(name.length - tail)}` : name;
  };
  for (let needed; length > 0 && (needed = pen.measureText(cut()).width) > width;) {
    length = Math.floor(length * width / needed);
  }
  return cut();
}
