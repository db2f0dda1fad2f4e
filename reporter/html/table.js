// The table of functions.

/** @type {Record<string, (row: Row) => number | bigint | string>} */
const SORT_KEYS = {
  self: (row) => row.self,
  total: (row) => row.total,
  calls: (row) => outsideCalls(row),
  name: (row) => row.fn.shown,
};

class Table {
  /** @type {Row[]} */
  rows = [];
  buttons = [...byId("columns").querySelectorAll("button")];
  /** @type {List<Row>} */
  list = new List("functions", {
    cells: (row) => this.cells(row),
    choose: (row, passing) => choose({ selected: row.fn }, passing),
    follows: true,
  });

  constructor() {
    for (const button of this.buttons) {
      const first = `${button.classList.contains("number") ? "-" : ""}${button.dataset.key}`;
      const reversed = first.startsWith("-") ? first.slice(1) : `-${first}`;
      button.addEventListener("click", () => choose({ sort: state.sort === first ? reversed : first }, true));
    }
    watch(["figures", "sort"], () => this.sort());
    watch(["figures", "sort", "query"], () => this.show());
    watch(["selected"], () => this.list.moveTo(this.list.items.findIndex(isSelected)));
    if (state.selected === FIRST_CHOICES.selected) {
      this.show(); // the page opens on the costliest rows
    }
  }

  /** @param {Row} row */
  cells(row) {
    const times = [row.self, row.total].map((time) => {
      const cell = timeCell(time);
      cell.append(element("span", "share", time ? formatPercent(shareOf(time)) : ""));
      return cell;
    });
    const calls = element("span", "number", formatCalls(row));
    calls.title = row.recursive ? `Recursive: it also makes ${counted(row.recursive, "call")} of itself` : "";
    return [...times, calls, nameCell(row.fn)];
  }

  sort() {
    const key = state.sort.replace("-", ""), order = key === state.sort ? 1 : -1;
    const keyed = Array.from(state.figures.rows.values(), (row) => ({ row, by: SORT_KEYS[key](row) }));
    keyed.sort((a, b) => order * (Number(a.by > b.by) - Number(a.by < b.by)) || b.row.total - a.row.total);
    this.rows = keyed.map(({ row }) => row);
    for (const button of this.buttons) {
      button.dataset.order = button.dataset.key === key ? `${order}` : "";
      button.setAttribute("aria-pressed", `${button.dataset.key === key}`);
    }
  }

  /** A new order or search starts from the top, wherever the selected function has gone. */
  show() {
    const rows = state.query ? this.rows.filter((row) => isMatch(row.fn)) : this.rows;
    const { omitted } = state.figures;
    const all = formatCount(this.rows.length);
    byId("table-count").textContent = (state.query ? `${formatCount(rows.length)} of ${all}` : all) +
      (omitted ? `; ${formatCount(omitted)} cheaper ones are not on this page` : "");
    this.list.show(rows, state.query ? "No function matches." : "Nothing was recorded.",
      rows.findIndex(isSelected));
    byId("table-note").textContent = byId("table-note").title = explainBlanks(this.rows);
    byId("table-note").hidden = !byId("table-note").title;
  }

  enter() {
    this.list.box.focus();
    if (this.list.items.length) {
      choose({ selected: this.list.items[0].fn });
    }
  }
}

/** @param {Row} row */
function isSelected({ fn }) {
  return fn === state.selected;
}

/** @param {Row[]} rows */
function explainBlanks(rows) {
  if (state.stretch || data.isStretch) {
    return "Calls have no times, so a stretch shows none.";
  }
  if (!data.hasCalls) {
    return "No calls were counted. For counts, compile with -pg.";
  }
  return rows.some((row) => !row.calls) ? "Calls are blank for code that is inlined or built without -pg." : "";
}
