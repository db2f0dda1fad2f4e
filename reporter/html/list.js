// A scrolling list that builds only the rows in sight, so that its length costs nothing.

const ROW_HEIGHT = 22;

function byId(id) {
  return document.getElementById(id);
}

// Strings among CHILDREN become text nodes: nothing from a profile is ever parsed as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// A number over a bar that fills SHARE (0 to 1) of its cell.
function meter(text, share) {
  const cell = element("span", "number meter", text);
  cell.style.setProperty("--share", `${100 * Math.min(share, 1)}%`);
  return cell;
}

class List {
  // CELLS(item) gives a row's children.  A click or Enter calls CHOOSE(item); so do the
  // arrow keys when FOLLOWS is set.
  constructor(id, { cells, choose = () => {}, follows = false }) {
    Object.assign(this, { box: byId(id), cells, choose, follows, items: [], cursor: -1 });
    this.sheet = element("div", "sheet");
    this.box.append(this.sheet);
    this.box.addEventListener("scroll", () => this.draw());
    this.box.addEventListener("keydown", (event) => this.press(event));
    this.box.addEventListener("click", (event) => this.click(event));
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  // EMPTY is the text that stands in for an empty list.
  show(items, empty = "", cursor = -1) {
    this.items = items;
    this.cursor = cursor;
    this.box.dataset.empty = items.length ? "" : empty;
    this.sheet.style.height = `${items.length * ROW_HEIGHT}px`;
    this.box.scrollTop = 0;
    this.draw();
  }

  // Put the cursor on row INDEX, or on none with -1, and bring it into sight.
  moveTo(index, centred = false) {
    this.cursor = index;
    const top = index * ROW_HEIGHT;
    const room = this.box.clientHeight - ROW_HEIGHT;
    if (index >= 0 && centred) {
      this.box.scrollTop = top - room / 2;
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

  row(index) {
    const row = element("div", "row");
    row.id = `${this.box.id}-${index}`;
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.setAttribute("role", "option");
    row.setAttribute("aria-posinset", index + 1);
    row.setAttribute("aria-setsize", this.items.length);
    row.setAttribute("aria-selected", index === this.cursor);
    row.append(...this.cells(this.items[index]));
    if (index === this.cursor) {
      this.box.setAttribute("aria-activedescendant", row.id);
    }
    return row;
  }

  click(event) {
    const row = event.target.closest(".row");
    if (row && getSelection().isCollapsed) {
      this.moveTo(row.getAttribute("aria-posinset") - 1);
      this.choose(this.items[this.cursor]);
    }
  }

  press(event) {
    const page = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    const steps = {
      ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page,
      Home: -Infinity, End: Infinity, Enter: 0,
    };
    if (!(event.key in steps) || !this.items.length) {
      return;
    }
    event.preventDefault();
    this.moveTo(Math.max(0, Math.min(this.items.length - 1, this.cursor + steps[event.key])));
    if (this.follows || event.key === "Enter") {
      this.choose(this.items[this.cursor]);
    }
  }
}
