// What the reader has chosen to see.  The panels change it and watch it, and know nothing of each
// other.

/**
 * @typedef {object} Choices
 * @property {Scope} scope
 * @property {Stretch | undefined} stretch
 * @property {Team | undefined} team what the lanes and Balance compare
 * @property {Fn | undefined} selected
 * @property {Place | undefined} place the line of the selected function that is wanted
 * @property {number} zoom a node of the flame graph
 * @property {string} query
 * @property {string} sort a column of the table, after "-" for descending order
 * @property {string} pane "balance" or "locks"
 * @property {number} lock an index into data.locks, or -1 for the first that is listed
 */

/** @typedef {Choices & {figures: Figures, dark: boolean}} State */

const PANES = [...teams.length ? ["balance"] : [], ...teams.length || data.locks.length ? ["locks"] : []];

/** @type {Choices} */
const FIRST_CHOICES = {
  scope: whole, stretch: undefined, team: teams[0], selected: firstSelection(), place: undefined,
  zoom: 0, query: "", sort: "-self", lock: -1, pane: firstPane(),
};

/** @type {State} */
const state = { ...FIRST_CHOICES, figures: whole.figures, dark: false };

/** @type {{keys: (keyof State)[], act: (passing: boolean) => void}[]} */
const watchers = [];

/** The user's costliest code, or else the costliest function. */
function firstSelection() {
  const { spots, rows } = whole.figures;
  return spots[0]?.fn ?? [...rows.keys()].find((fn) => !fn.name.startsWith("<"));
}

/** The pane that explains the verdict's greatest loss, of those that either explains. */
function firstPane() {
  const loss = data.scaling?.losses.find(({ kind }) => ["lock", "imbalance", "mpi"].includes(kind));
  const showsLocks = data.scaling ? loss?.kind === "lock" : data.locks[0]?.kind !== "futex";
  return data.locks.length && (showsLocks || !teams.length) ? "locks" : "balance";
}

/**
 * Call ACT now, and whenever one of KEYS changes.
 * @param {(keyof State)[]} keys
 * @param {(passing: boolean) => void} act
 */
function watch(keys, act) {
  watchers.push({ keys, act });
  act(true);
}

/**
 * @param {Partial<State>} changes
 * @param {boolean} passing for a step, such as a key that was typed, which Back need not retrace
 */
function choose(changes, passing = false) {
  const before = { ...state };
  Object.assign(state, "selected" in changes ? { place: undefined } : {}, changes);
  if (state.scope !== before.scope || state.stretch !== before.stretch) {
    state.figures = state.stretch ? figuresIn(state.scope, state.stretch) : state.scope.figures;
    state.zoom = changes.zoom ?? 0;
  }
  for (const { keys, act } of watchers) {
    if (keys.some((key) => state[key] !== before[key])) {
      act(passing);
    }
  }
}

/**
 * Select a line, and bring its source into sight.
 * @param {Place} place
 */
function visit(place) {
  choose({ selected: place.fn, place });
  byId("detail-panel").scrollIntoView({ block: "nearest" });
}

/**
 * Show SCOPE alone, or the whole run again if it is shown already.
 * @param {Scope} scope
 */
function toggleScope(scope) {
  choose({ scope: scope === state.scope ? whole : scope });
}
