// The selected function: its callers, its callees and its source.

const CONTEXT_LINES = 15;
const TAB_WIDTH = 4; // as in page.css

/** @typedef {{line: number, text: string, inside: boolean, calls: Count, self: number, total: number}} SourceLine */

class Detail {
  /** @type {Row | undefined} */
  row;
  /** @type {Line[]} */
  lines = [];
  /** @type {SourceFile[]} */
  files = [];
  picker = control("source-file", HTMLSelectElement);
  callers = this.neighbours("callers");
  callees = this.neighbours("callees");
  /** @type {List<SourceLine>} */
  source = new List("source", { cells: (line) => this.lineCells(line) });

  constructor() {
    this.picker.addEventListener("change", () => this.showSource());
    watch(["figures", "selected", "place"], () => this.show());
  }

  /**
   * @param {string} id
   * @returns {List<Arc>}
   */
  neighbours(id) {
    return new List(id, {
      cells: (arc) => [
        timeCell(arc.total, arc.total / (this.row?.total || 1)),
        element("span", "number", formatCalls(arc)), nameCell(arc.fn),
      ],
      choose: ({ fn }) => choose({ selected: fn }),
    });
  }

  show() {
    const { figures, selected: fn, place } = state;
    this.row = fn && figures.rows.get(fn);
    byId("selected").replaceChildren(fn ? nameOf(fn) : "No function");
    byId("selected").title = fn?.name ?? "";
    byId("selected-figures").textContent = fn ? this.summary() : "";
    this.showArcs(this.callers, fn && figures.callers.get(fn), figures.partial ? "None on this page." : "No known caller.");
    this.showArcs(this.callees, fn && figures.callees.get(fn), figures.partial ? "None on this page." : "No callee.");

    this.lines = (fn && figures.lines.get(fn)) ?? [];
    const costliest = [...this.lines].sort((a, b) => b.total - a.total);
    this.files = [...new Set([place, fn, ...costliest].flatMap((it) => it?.file ?? []))];
    this.picker.replaceChildren(...this.files.map((file) => {
      const name = file.name.split("/").slice(-3).join("/");
      return new Option(file.problem ? `${name}: ${file.problem}` : name);
    }));
    this.picker.disabled = this.files.length < 2;
    this.showSource();
  }

  /**
   * @param {List<Arc>} list
   * @param {Arc[] | undefined} arcs
   * @param {string} empty
   */
  showArcs(list, arcs = [], empty = "") {
    list.show(arcs.sort((a, b) => b.total - a.total || Number(b.calls) - Number(a.calls)), empty);
    fitCalls(list.box.parentElement ?? list.box, arcs);
  }

  summary() {
    if (!this.row) {
      const where = state.stretch ? "this stretch" : state.scope.name;
      return `${state.figures.omitted ? "not among the costliest" : "not seen"} in ${where}`;
    }
    const { self, total, calls, recursive } = this.row;
    const count = counted(outsideCalls(this.row), "call") + (recursive ? ` + ${formatCount(recursive)} recursive` : "");
    return [`self ${timeAndShare(self)}`, `total ${timeAndShare(total)}`, ...calls ? [count] : []].join(" · ");
  }

  showSource() {
    const { selected: fn, place } = state;
    const file = this.files[this.picker.selectedIndex];
    this.picker.title = file?.name ?? "";
    if (!file) {
      this.source.sheet.style.minWidth = "";
      this.source.show([], fn ? meaningOf(fn) || "No source: this code has no debug info (-g)." : "");
      return;
    }
    const costs = new Map(this.lines.filter((it) => it.file === file).map((it) => [it.line, it]));
    const own = [...costs.keys(), ...[fn, place].flatMap((it) => it?.file === file ? it.line : [])];
    const first = own.reduce((a, b) => Math.min(a, b)), last = greatest(own, Number);
    const near = Object.keys(file.lines).map(Number)
      .filter((line) => first - CONTEXT_LINES <= line && line <= last + CONTEXT_LINES);
    const lines = [...new Set([...own, ...near])].sort((a, b) => a - b).map((line) => ({
      self: 0, total: 0, calls: 0, ...costs.get(line),
      line, text: file.lines[line] ?? "", inside: first <= line && line <= last,
    }));
    const widest = greatest(lines, ({ text }) => text.replaceAll("\t", " ".repeat(TAB_WIDTH)).length);
    this.source.sheet.style.minWidth = `calc(var(--gutter) + ${widest + 3} * var(--letter))`;
    fitCalls(byId("listing"), lines);
    this.source.show(lines);
    const most = greatest(lines, ({ total }) => total);
    this.source.moveTo(lines.findIndex(({ line, total, inside }) =>
      place?.file === file ? line === place.line : inside && total === most), true);
  }

  /** @param {SourceLine} line */
  lineCells({ self, total, calls, line, text, inside }) {
    const all = this.row?.total || 1;
    const gutter = element("span", "gutter", timeCell(self, self / all), timeCell(total, total / all),
      element("span", "number", formatCalls({ calls })), element("span", "number faint", `${line}`));
    return [gutter, element("code", inside ? "" : "faint", text)];
  }
}
