// Where each frame of the flame graph lies.  No pass recurses, however deep the stacks are.

/**
 * @typedef {object} FlameNode
 * @property {number} index
 * @property {FlameNode | undefined} parent
 * @property {Fn | undefined} fn
 * @property {string} kind
 * @property {number} self
 * @property {number} total
 * @property {number} left
 * @property {number} depth
 * @property {FlameNode[]} children
 */

class FlameLayout {
  /** @type {FlameNode[]} The first is the root, and parents come first. */
  nodes = [];
  /** @type {FlameNode[][]} by depth, each from left to right */
  rows = [];
  /** @type {Map<string, FlameNode>} */
  #known = new Map();

  /**
   * Start-up frames are folded away, so that main and each thread's routine stand at the top.
   * @param {StackNode[]} stacks
   */
  constructor(stacks) {
    const root = this.child(undefined, stacks[0]);
    const placed = [root];
    // What a node holds beyond its children: its self time, and callees that the page lacks.
    const own = stacks.map(({ total }) => total);
    stacks.slice(1).forEach(({ parent, total }) => {
      own[parent] -= total;
    });
    for (let index = 1; index < stacks.length; index++) {
      const frame = stacks[index];
      const parent = placed[frame.parent];
      const folded = frame.kind === "start-up";
      placed[index] = parent;
      if (frame.fn && frame.total && (!folded || frame.self)) {
        const node = this.child(parent, frame);
        node.self += frame.self;
        node.total += own[index];
        placed[index] = folded ? parent : node;
      } else if (frame.fn) {
        parent.total += own[index];
      }
    }
    for (const { parent, total } of [...this.nodes].reverse()) {
      if (parent) {
        parent.total += total;
      }
    }
    for (let row = [root]; row.length; row = row.flatMap(placeChildren)) {
      this.rows.push(row);
    }
  }

  /**
   * @param {FlameNode | undefined} parent
   * @param {StackNode} frame
   */
  child(parent, { fn, kind }) {
    return entry(this.#known, `${parent?.index} ${fn?.id}`, () => {
      /** @type {FlameNode} */
      const node = {
        index: this.nodes.length, parent, fn, kind, self: 0, total: 0, left: 0,
        depth: parent ? parent.depth + 1 : 0, children: [],
      };
      this.nodes.push(node);
      parent?.children.push(node);
      return node;
    });
  }
}

/** @param {FlameNode} node */
function placeChildren({ left, children }) {
  let next = left;
  for (const child of children.sort((a, b) => b.total - a.total)) {
    child.left = next;
    next += child.total;
  }
  return children;
}
