// The selected function: its callers, its callees and its source.

class Detail {
  constructor() {
    const neighbours = (id) => new List(id, {
      cells: ({ fn, calls, total }) => [
        timeCell(total, total / (this.row.total || 1)),
        element("span", "number", formatCount(calls)), nameCell(fn),
      ],
      choose: ({ fn }) => state.set({ selected: fn }),
    });
    this.callers = neighbours("callers");
    this.callees = neighbours("callees");
    this.source = new List("source", { cells: (line) => this.lineCells(line) });
    byId("source-file").addEventListener("change", () => this.showSource());
    state.watch(["scope", "selected"], () => this.show());
  }

  show() {
    const { scope, selected: fn } = state;
    this.row = scope.rows.get(fn);
    byId("selected").textContent = fn?.shortName ?? "No function";
    byId("selected").title = fn?.name ?? "";
    byId("selected-figures").textContent = this.row ? this.figures() : fn && `not seen in ${scope.name}`;
    const costliestFirst = (arcs = []) => arcs.sort((a, b) => b.total - a.total || b.calls - a.calls);
    this.callers.show(costliestFirst(scope.callers.get(fn)), "No known caller.");
    this.callees.show(costliestFirst(scope.callees.get(fn)), "No callee.");
    for (const list of [this.callers, this.callees]) {
      fitCalls(list.box.parentElement, list.items);
    }

    this.lines = scope.lines.get(fn) ?? [];
    this.files = [...new Set([fn?.file, ...this.lines.map((line) => line.file)])].filter(Boolean);
    byId("source-file").replaceChildren(...this.files.map((file) => {
      const name = file.name.split("/").slice(-3).join("/");
      return new Option(file.problem ? `${name}: ${file.problem}` : name);
    }));
    byId("source-file").disabled = this.files.length < 2;
    this.showSource();
  }

  figures() {
    const { self, total, calls } = this.row;
    const figures = [`self ${timeAndShare(self)}`, `total ${timeAndShare(total)}`];
    return [...figures, ...calls ? [counted(calls, "call")] : []].join(" · ");
  }

  // The numbers of the lines of FILE around FIRST to LAST that the page carries.
  excerpt(file, first, last) {
    const context = 15;
    file.numbers ??= Object.keys(file.lines).map(Number);
    return file.numbers.filter((number) => first - context <= number && number <= last + context);
  }

  showSource() {
    const fn = state.selected;
    const file = this.files[byId("source-file").selectedIndex];
    byId("source-file").title = file?.name ?? "";
    if (!file) {
      this.source.show([], fn ? "No source: this code has no debug info (-g)." : "");
      return;
    }
    const costs = new Map(this.lines.filter((line) => line.file === file).map((line) => [line.number, line]));
    const ascending = (a, b) => a - b;
    const own = [...costs.keys(), ...file === fn.file ? [fn.line] : []].sort(ascending);
    const [first, last] = [own[0], own.at(-1)];
    const numbers = [...new Set([...own, ...this.excerpt(file, first, last)])].sort(ascending);
    const lines = numbers.map((number) => ({
      self: 0, total: 0, ...costs.get(number),
      number, text: file.lines[number] ?? "", inside: first <= number && number <= last,
    }));
    let hottest = numbers.indexOf(first);
    lines.forEach((line, index) => {
      hottest = line.total > lines[hottest].total ? index : hottest;
    });
    this.source.show(lines);
    this.source.moveTo(hottest, true);
  }

  lineCells({ self, total, calls, number, text, inside }) {
    const whole = this.row?.total || 1;
    return [
      timeCell(self, self / whole), timeCell(total, total / whole),
      element("span", "number", formatCount(calls)), element("span", "number faint", number),
      Object.assign(element("code", inside ? "" : "faint", text), { title: text.trim() }),
    ];
  }
}
