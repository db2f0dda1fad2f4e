// Functions' names: where to cut them, what a search finds, and what the odd ones mean.

/** @type {Map<string, string>} */
const MEANINGS = new Map([
  ["<unsampled>", "CPU time that no sample stands for, as in threads that ended before their first."],
  ["<cut>", "Stands for the outer frames of stacks that could not be followed to their start."],
  ["<unknown>", "Code that belongs to no program or library, as a JIT compiler's does."],
]);

/**
 * What a name in angle brackets stands for, or else "".
 * @param {Fn} fn
 */
function meaningOf({ name }) {
  const unnamed = /^<[^ :]+>$/.test(name) ? "Code that has no symbol, because its file is stripped." : "";
  return MEANINGS.get(name) ?? unnamed;
}

/**
 * TEXT in two pieces.  Where room is short, the first gives way, so the cut falls in the middle.
 * @param {string} text
 * @param {number} at where the second begins
 */
function cutInMiddle(text, at = text.length - 10) {
  const shortest = 7; // of a first piece, which page.css never makes narrower than its ellipsis
  const start = at < shortest ? 0 : at - Number(/[\udc00-\udfff]/.test(text[at]));
  const pieces = [text.slice(0, start), text.slice(start)];
  return element("span", "name", ...pieces.map((piece) => element("span", "", piece)));
}

/**
 * A C++ name keeps the function's own name, and loses its class and return type first.  A clone's
 * keeps its suffix, which alone tells one OpenMP region of a function from the next.
 * @param {Fn} fn
 */
function nameOf({ shortName, bareName }) {
  const clone = shortName.match(/(?<= \[clone )[^ ]+\]$/);
  if (clone) {
    return cutInMiddle(shortName, clone.index);
  }
  const [stem] = bareName.split(/[<(]/);
  const own = [...shortName.matchAll(/(?:::| )/g)].find((match) =>
    stem && shortName.startsWith(stem, match.index + match[0].length));
  const last = shortName.split("(")[0].lastIndexOf("::");
  return cutInMiddle(shortName, own?.index ?? (last > 0 ? last : shortName.includes("(") ? 0 : undefined));
}

/** @param {Fn} fn */
function nameCell(fn) {
  const cell = element("span", "named", nameOf(fn), element("span", "faint", fn.library));
  return titled([fn.name, fn.library, meaningOf(fn)].filter(Boolean).join("\n"), cell);
}

/** @param {Place} place */
function fileAndLine({ file, line }) {
  return file ? `${file.name.split("/").at(-1)}:${line}` : "";
}

/** @param {Place} place */
function placeCell(place) {
  const where = fileAndLine(place) || place.fn.library;
  const cell = element("span", "named", nameOf(place.fn), element("span", "where", where));
  return titled(`${place.fn.name}\n${where}`, cell);
}

/** @param {Scope} scope */
function scopeCell({ name }) {
  return titled(name, element("span", "named", cutInMiddle(name)));
}

/** @param {string} name */
function withoutTemplates(name) {
  let depth = 0;
  return name.replace(/operator[<>=-]+|[<>]|[^<>]/g, (piece) => {
    depth += Number(piece === "<") - Number(piece === ">");
    return depth > 0 || piece === ">" ? "" : piece;
  });
}

/**
 * A search finds what the page shows, and not the template arguments that it hides.  A qualified
 * name may leave those out, or be whole.  An alias must be whole.
 * @param {string} query
 * @returns {Set<Fn>}
 */
function search(query) {
  const wanted = query.trim().toLowerCase().replace(/\s+/g, " ");
  const aliased = new Set([...records(data.aliases, 2)]
    .filter(([, alias]) => `${alias}`.toLowerCase() === wanted).map(([id]) => id));
  return new Set(functions.filter((fn) => {
    if (aliased.has(fn.id) || fn.shown.includes(wanted) || fn.bareName.toLowerCase().includes(wanted)) {
      return true;
    }
    const name = fn.name.toLowerCase();
    return name === wanted ||
      (wanted.includes("::") && withoutTemplates(name).split(/(?<!operator)\((?!anon)/)[0].includes(wanted));
  }));
}

let lastSearch = { query: "", found: new Set() };

/** @param {Fn | undefined} fn */
function isMatch(fn) {
  if (lastSearch.query !== state.query) {
    lastSearch = { query: state.query, found: state.query ? search(state.query) : new Set() };
  }
  return lastSearch.found.has(fn);
}
