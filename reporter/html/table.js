// The table of functions.

const SORT_KEYS = {
  self: (row) => row.self,
  total: (row) => row.total,
  calls: (row) => BigInt(row.calls),
  name: (row) => row.fn.lowerName,
};

class Table {
  constructor() {
    this.list = new List("functions", {
      cells: (row) => this.cells(row),
      choose: (row) => state.set({ selected: row.fn }),
      follows: true,
    });
    this.key = "self";
    this.order = -1;
    for (const button of byId("columns").children) {
      button.addEventListener("click", () => this.sortBy(button));
    }
    state.watch(["scope"], () => this.sort());
    state.watch(["query"], () => this.show());
    state.watch(["selected"], () => this.follow());
  }

  cells({ fn, self, total, calls }) {
    const times = [self, total].map((time) => {
      const cell = timeCell(time);
      cell.append(element("span", "share", time ? formatShare(time) : ""));
      return cell;
    });
    return [...times, element("span", "number", formatCount(calls)), nameCell(fn)];
  }

  sortBy(button) {
    const first = button.classList.contains("number") ? -1 : 1;
    this.order = button.dataset.key === this.key ? -this.order : first;
    this.key = button.dataset.key;
    this.sort();
  }

  sort() {
    const keyed = Array.from(state.scope.rows.values(), (row) => [SORT_KEYS[this.key](row), row]);
    keyed.sort(([a], [b]) => this.order * ((a > b) - (a < b)));
    this.rows = keyed.map(([, row]) => row);
    for (const button of byId("columns").children) {
      button.dataset.order = button.dataset.key === this.key ? this.order : "";
      button.setAttribute("aria-pressed", button.dataset.key === this.key);
    }
    this.show();
  }

  // A new order or search starts from the top, wherever the selected function has gone.
  show() {
    const rows = this.rows.filter((row) => state.matches(row.fn));
    const all = formatCount(this.rows.length);
    byId("table-count").textContent = state.query ? `${formatCount(rows.length) || 0} of ${all}` : all;
    this.list.show(rows, state.query ? "No function matches." : "Nothing was recorded.",
                   rows.findIndex((row) => row.fn === state.selected));
  }

  follow() {
    this.list.moveTo(this.list.items.findIndex((row) => row.fn === state.selected));
  }

  enter() {
    this.list.box.focus();
    if (this.list.items.length) {
      state.set({ selected: this.list.items[0].fn });
    }
  }
}
