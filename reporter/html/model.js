// The functions of the profile, and the figures of the whole run and of each thread or process.

/**
 * @typedef {object} Fn
 * @property {number} id
 * @property {string} name
 * @property {string} shortName what lists show
 * @property {string} bareName without scopes and arguments, for a narrow frame
 * @property {string} library "" in a program, or if the name says it
 * @property {string} shown the short name and the library in lower case, for searching and sorting
 * @property {SourceFile | undefined} file
 * @property {number} line
 */

/** @typedef {{fn: Fn, file?: SourceFile, line: number}} Place */
/** @typedef {Place & {time: number}} Spot */
/** @typedef {Place & {calls: Count, self: number, total: number}} Line */
/** @typedef {{fn: Fn, calls: Count, recursive: Count, self: number, total: number}} Row */
/** @typedef {{fn: Fn, calls: Count, total: number}} Arc */
/** @typedef {{scope: Scope, call: Fn, user?: Fn, time: number}} Wait with no user, an idle worker's */

/**
 * A node of a tree of stacks, in an array whose first is the root and where parents come first.
 * The root has no function, and nor has a frame that a filter hides.
 * @typedef {{parent: number, fn?: Fn, kind: string, self: number, total: number}} StackNode
 */

/**
 * What the panels show of one scope, over the whole run or a stretch of it.
 * @typedef {object} Figures
 * @property {number} time
 * @property {number} work
 * @property {boolean} partial
 * @property {number} omitted
 * @property {Map<Fn, Row>} rows
 * @property {Map<Fn, Arc[]>} callers
 * @property {Map<Fn, Arc[]>} callees
 * @property {Map<Fn, Line[]>} lines
 * @property {StackNode[]} stacks
 * @property {Spot[]} spots
 */

/**
 * How a peer spent its time.
 * @typedef {{working: number, waiting: number, ready: number, waits: Wait[]}} Split
 */

/**
 * @typedef {object} Spread
 * @property {Fn} fn
 * @property {number} count
 * @property {number} least
 * @property {number} mean
 * @property {number} most
 * @property {Scope} slowest
 * @property {boolean} withinError
 */

/** @type {Record<string, string>} */
const FRAME_KINDS = { p: "program", l: "library", w: "waiting", o: "other", s: "start-up" };

/** @type {Fn[]} by ID */
const functions = [];
for (const record of records(data.functions, 7)) {
  const [id, , , , object, file, line] = record.map(Number);
  const [, name, shorter, shortest] = record.map(String);
  const shortName = shorter || name;
  const library = name.includes(data.libraries[object]) ? "" : data.libraries[object];
  functions[id] = {
    id, name, shortName, library, line,
    bareName: shortest || shortName,
    shown: `${shortName} ${library}`.toLowerCase(),
    file: line ? data.files[file] : undefined,
  };
}

/**
 * @param {number[]} columns
 * @returns {Place}
 */
function placeOf([id, file, line]) {
  return { fn: functions[id], file: line ? data.files[file] : undefined, line };
}

/**
 * @param {Flat} flat of places and times
 * @returns {Spot[]}
 */
function spotsOf(flat) {
  return Array.from(records(flat, 4), (columns) => ({ ...placeOf(columns), time: columns[3] }));
}

/**
 * @param {number} time
 * @returns {Figures}
 */
function noFigures(time) {
  return {
    time, work: 0, partial: false, omitted: 0, stacks: [], spots: [],
    rows: new Map(), callers: new Map(), callees: new Map(), lines: new Map(),
  };
}

/**
 * @param {Figures} figures
 * @param {Fn} caller
 * @param {Fn} callee
 * @param {Count} calls
 * @param {number} total
 */
function addArc(figures, caller, callee, calls, total) {
  entry(figures.callers, callee, () => []).push({ fn: caller, calls, total });
  entry(figures.callees, caller, () => []).push({ fn: callee, calls, total });
}

/** @param {ScopeData} scope */
function unpack(scope) {
  const { time, work, partial, omitted, spots } = scope;
  const figures = { ...noFigures(time), work, partial: Boolean(partial), omitted, spots: spotsOf(spots) };
  const recursions = pairs(scope.recursions);
  for (const [id, calls, self, total] of records(scope.rows, 4)) {
    const fn = functions[id];
    figures.rows.set(fn, { fn, calls, recursive: recursions.get(id) ?? 0, self, total });
  }
  for (const [caller, callee, calls, total] of records(scope.arcs, 4)) {
    addArc(figures, functions[caller], functions[callee], calls, total);
  }
  for (const columns of records(scope.lines, 6)) {
    const [id, , , calls, self, total] = columns;
    entry(figures.lines, functions[id], () => []).push({ ...placeOf(columns), calls, self, total });
  }
  figures.stacks.push({ parent: 0, kind: "other", self: 0, total: 0 });
  for (const [parent, id, self, total] of records(scope.nodes, 4)) {
    const kind = FRAME_KINDS[scope.colours[figures.stacks.length]];
    figures.stacks.push({ parent, fn: functions[id], kind, self, total });
  }
  return figures;
}

/** @param {Flat} flat */
function pairs(flat) {
  return new Map(Array.from(records(flat, 2), ([key, value]) => [key, value]));
}

/** The whole run, a program, a process or a thread. */
class Scope {
  /** @type {Figures | undefined} */
  #figures;
  /** @type {Map<number, number> | undefined} */
  #works;

  /**
   * @param {ScopeData & Partial<PeerData>} own
   * @param {Track[]} tracks
   */
  constructor(own, tracks) {
    this.own = own;
    this.tracks = tracks;
    this.name = own.name;
    this.time = own.time;
    this.weight = own.weight ?? 1;
    this.idle = Boolean(own.idle);
  }

  get figures() {
    this.#figures ??= unpack(this.own);
    return this.#figures;
  }

  /** @returns {Split} */
  get split() {
    const [working, waiting, ready] = this.own.split ?? [];
    const waits = Array.from(records(this.own.waits ?? [], 3), ([call, user, time]) =>
      ({ scope: this, call: functions[call], user: user ? functions[user] : undefined, time }));
    return { working, waiting, ready, waits };
  }

  /**
   * The time that FN and its callees spent working here, as opposed to waiting.
   * @param {Fn} fn
   */
  workOf(fn) {
    this.#works ??= pairs(this.own.works);
    return this.#works.get(fn.id) ?? 0;
  }
}

/** All the programs, all the processes or all the threads. */
class Team {
  /** @type {Map<Fn, Spread>} */
  spreads = new Map();

  /** @param {TeamData} team */
  constructor(team) {
    /** @type {Map<number, Track[]>} */
    const tracks = new Map();
    for (const track of data.timeline?.tracks ?? []) {
      entry(tracks, track[team.key], () => []).push(track);
    }
    this.noun = team.noun;
    this.scopes = team.scopes.map((scope) => new Scope(scope, tracks.get(scope.id) ?? []));
    for (const [id, count, least, mean, most, slowest, within] of records(team.spreads, 7)) {
      const fn = functions[id];
      this.spreads.set(fn, {
        fn, count, least, mean, most, slowest: this.scopes[slowest], withinError: Boolean(within),
      });
    }
    this.findings = team.findings.flatMap((id) => this.spreads.get(functions[id]) ?? []);
  }
}

const whole = new Scope(data.whole, data.timeline?.tracks ?? []);
const teams = data.teams.map((team) => new Team(team));
const scopes = [whole, ...teams.flatMap((team) => team.scopes)];
