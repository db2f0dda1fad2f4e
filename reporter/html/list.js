// A scrolling list that builds only the rows in sight, so that its length costs nothing.

const ROW_HEIGHT = 22;

/** @template Item */
class List {
  /** @type {Item[]} */
  items = [];
  cursor = -1;
  sheet = element("div", "sheet");

  /**
   * @param {string} id
   * @param {object} how
   * @param {(item: Item) => HTMLElement[]} how.cells gives a row's children
   * @param {(item: Item, passing: boolean) => void} [how.choose] called on a click or Enter
   * @param {boolean} [how.follows] whether the arrow keys call CHOOSE too, with PASSING set
   */
  constructor(id, { cells, choose = () => {}, follows = false }) {
    this.box = byId(id);
    this.cells = cells;
    this.choose = choose;
    this.follows = follows;
    this.box.append(this.sheet);
    this.box.addEventListener("scroll", () => this.draw());
    this.box.addEventListener("keydown", (event) => this.press(event));
    this.box.addEventListener("click", (event) => this.click(event));
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  /**
   * @param {Item[]} items
   * @param {string} empty the text that stands in for an empty list
   * @param {number} cursor
   */
  show(items, empty = "", cursor = -1) {
    this.items = items;
    this.cursor = cursor;
    this.box.dataset.empty = items.length ? "" : empty;
    this.sheet.style.height = `${items.length * ROW_HEIGHT}px`;
    this.box.scrollTo(0, 0);
    this.draw();
  }

  /**
   * Put the cursor on row INDEX, or on none with -1, and bring it into sight.
   * @param {number} index
   * @param {boolean} centred
   */
  moveTo(index, centred = false) {
    this.cursor = index;
    const top = index * ROW_HEIGHT;
    const room = this.box.clientHeight - ROW_HEIGHT;
    if (index >= 0 && centred) {
      this.box.scrollTop = top - ROW_HEIGHT * Math.floor(room / 2 / ROW_HEIGHT);
    } else if (index >= 0) {
      this.box.scrollTop = Math.min(top, Math.max(this.box.scrollTop, top - room));
    }
    this.draw();
  }

  draw() {
    const { scrollTop, clientHeight } = this.box;
    const end = Math.min(this.items.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT));
    const rows = [];
    this.box.removeAttribute("aria-activedescendant");
    for (let index = Math.floor(scrollTop / ROW_HEIGHT); index < end; index++) {
      rows.push(this.row(index));
    }
    this.sheet.replaceChildren(...rows);
  }

  /** @param {number} index */
  row(index) {
    const row = element("div", "row", ...this.cells(this.items[index]));
    row.id = `${this.box.id}-${index}`;
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.setAttribute("role", "option");
    row.setAttribute("aria-posinset", `${index + 1}`);
    row.setAttribute("aria-setsize", `${this.items.length}`);
    row.setAttribute("aria-selected", `${index === this.cursor}`);
    if (index === this.cursor) {
      this.box.setAttribute("aria-activedescendant", row.id);
    }
    return row;
  }

  /** @param {MouseEvent} event */
  click({ target }) {
    const row = target instanceof Element && target.closest(".row");
    if (row && getSelection()?.isCollapsed) {
      this.moveTo(Number(row.getAttribute("aria-posinset")) - 1);
      this.choose(this.items[this.cursor], false);
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const page = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    const step = {
      ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page,
      Home: -Infinity, End: Infinity, Enter: 0,
    }[event.key];
    if (step === undefined || !this.items.length) {
      return;
    }
    event.preventDefault();
    this.moveTo(Math.max(0, Math.min(this.items.length - 1, this.cursor + step)));
    if (this.follows || event.key === "Enter") {
      this.choose(this.items[this.cursor], event.key !== "Enter");
    }
  }
}
