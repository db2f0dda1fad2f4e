// Keeps the reader's choices in the address, so that Back, reload and bookmarks work.

/**
 * ITEM's name, with its number among those of ITEMS that have the same.
 * @template {{name: string}} T
 * @param {T} item
 * @param {T[]} items
 */
function uniqueName(item, items) {
  const earlier = items.filter(({ name }) => name === item.name).indexOf(item);
  return earlier > 0 ? `${item.name}*${earlier + 1}` : item.name;
}

/**
 * @template {{name: string}} T
 * @param {string | null} text from uniqueName
 * @param {T[]} items
 */
function findByName(text, items) {
  const [, stem, number] = text?.match(/^(.*)\*(\d+)$/s) ?? [];
  return items.find((item) => item?.name === text) ??
    items.filter(({ name }) => name === stem).at(Number(number) - 1);
}

/** @param {Choices} choices */
function addressFields({ scope, stretch, team, selected, place, zoom, query, sort, pane, lock }) {
  return {
    show: uniqueName(scope, scopes),
    from: stretch ? `${sliceStart(stretch.first) / 1e6}` : "",
    to: stretch ? `${sliceStart(stretch.end) / 1e6}` : "",
    by: team?.noun ?? "",
    function: selected ? uniqueName(selected, functions) : "",
    line: place?.file ? `${data.files.indexOf(place.file)}.${place.line}` : "",
    zoom: `${zoom}`,
    search: query,
    sort,
    pane,
    lock: lock < 0 ? "" : uniqueName(data.locks[lock], data.locks),
  };
}

/** Only what differs from the page as it opens is written. */
function currentAddress() {
  const usual = Object.values(addressFields(FIRST_CHOICES));
  const fields = Object.entries(addressFields(state)).filter(([, text], i) => text !== usual[i]);
  return `${new URLSearchParams(fields)}`;
}

/**
 * @param {URLSearchParams} fields
 * @returns {Stretch | undefined}
 */
function readStretch(fields) {
  const [from, to] = [fields.get("from") ?? 0, fields.get("to") ?? Infinity].map((seconds) =>
    (Math.round(Number(seconds) * 1e6) - timeline.start) / timeline.width);
  const first = Math.max(Math.floor(from), 0), end = Math.min(Math.ceil(to), sliceCount);
  return first < end && end - first < sliceCount ? { first, end } : undefined;
}

/**
 * An address may be typed, or be from an older page: what does not fit this one is passed over.
 * @returns {Choices}
 */
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const selected = findByName(fields.get("function"), functions) ?? FIRST_CHOICES.selected;
  const [file, line] = (fields.get("line") ?? "").split(".").map(Number);
  const lock = findByName(fields.get("lock"), data.locks);
  const sort = fields.get("sort") ?? "";
  return {
    scope: findByName(fields.get("show"), scopes) ?? whole,
    stretch: readStretch(fields),
    team: teams.find(({ noun }) => noun === fields.get("by")) ?? FIRST_CHOICES.team,
    selected,
    place: selected && line ? { fn: selected, file: data.files[file], line } : undefined,
    zoom: Number(fields.get("zoom")) || 0,
    query: fields.get("search") ?? "",
    sort: /^-?(self|total|calls|name)$/.test(sort) ? sort : FIRST_CHOICES.sort,
    pane: PANES.find((pane) => pane === fields.get("pane")) ?? FIRST_CHOICES.pane,
    lock: lock ? data.locks.indexOf(lock) : -1,
  };
}

function startAddress() {
  choose(readAddress());
  addEventListener("popstate", () => choose(readAddress(), true));
  watch(/** @type {(keyof Choices)[]} */ (Object.keys(FIRST_CHOICES)), (passing) => {
    const address = currentAddress();
    if (address !== location.hash.slice(1)) {
      history[passing ? "replaceState" : "pushState"](null, "", `#${address}`);
    }
  });
}
