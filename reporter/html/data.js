// The profile, as export/html*.c write it.  Times are in microseconds.  A Flat is a table stored
// as one array; its comment lists the columns.  A function is given by its ID, and a file by its
// index.  A place is three columns: function, file and line, which is 0 if it is unknown.

/** @typedef {number[]} Flat */

/**
 * A count of calls is a string where a number could not hold it exactly.
 * @typedef {number | string} Count
 */

/**
 * @typedef {object} ScopeData
 * @property {string} name
 * @property {number} time
 * @property {number} work its time less waiting
 * @property {number} partial 1 if some table holds only its costliest items
 * @property {number} omitted how many of the cheapest functions did not fit the page
 * @property {Flat} rows function, calls, self, total
 * @property {Flat} recursions function, its calls of itself
 * @property {Flat} arcs caller, callee, calls, total
 * @property {Flat} lines place, calls, self, total
 * @property {Flat} nodes parent, function, self, total; the root is node 0, and is left out
 * @property {string} colours a letter of FRAME_KINDS for each node
 * @property {Flat} spots place, work: the user's costliest lines, with what they call in libraries
 * @property {Flat} works function, its total time less waiting
 */

/**
 * @typedef {object} PeerData
 * @property {number} id what a track has under its team's key
 * @property {number} weight how many ended threads it stands for; its split and waits are means
 * @property {number} idle 1 if it only waits for something to do
 * @property {Flat} split working, waiting, ready
 * @property {Flat} waits the function that waits, the user's function that called it or 0, time
 */

/**
 * @typedef {object} TeamData
 * @property {string} noun "programs", "processes", "ranks" or "threads"
 * @property {"program" | "process" | "thread"} key
 * @property {(ScopeData & PeerData)[]} scopes
 * @property {Flat} findings the functions of SPREADS that hold the run up, the worst first
 * @property {Flat} spreads function, peers, least, mean, greatest, slowest scope, within error
 */

/**
 * The samples of one thread.
 * @typedef {object} Track
 * @property {number} thread
 * @property {number} process
 * @property {number} program
 * @property {Flat} cells slice, frame, state (see stretch.js), time; by slice
 */

/**
 * @typedef {object} TimelineData
 * @property {number} start
 * @property {number} end
 * @property {number} width of a slice
 * @property {number} thinned 1 if some slices hold only a fair draw of their stacks
 * @property {Track[]} tracks
 * @property {Flat} frames parent, place, own, user, call: see TimedFrame
 * @property {string} colours
 * @property {Flat} blames frame, lock, how long others waited while that stack held it
 */

/**
 * @typedef {object} LockData
 * @property {string} name
 * @property {string} kind
 * @property {number} time
 * @property {Flat} waiters place, time
 * @property {Flat} holders place, time
 * @property {number} unknown the time for which no holder is known
 */

/**
 * @typedef {object} LossData
 * @property {string} kind as in --scaling
 * @property {number} time
 * @property {string} finding
 * @property {string} advice
 * @property {Flat} place empty if no code is to blame
 * @property {number} [places] above 1 for the sum of many small losses; PLACE is the greatest's
 */

/**
 * What one line lost in one way.  LOCK names the lock that it held, or is "".
 * @typedef {Omit<LossData, "time"> & {lock: string, series: Flat}} LineLossData
 */

/**
 * When the losses fell.  A series has the columns slice and time.
 * @typedef {object} LossTimesData
 * @property {number} period between samples
 * @property {Flat} elapsed a series
 * @property {Record<string, Flat>} account a series for each item of the account
 * @property {LineLossData[]} lines
 */

/**
 * @typedef {object} Account
 * @property {string} verdict
 * @property {number} cpus
 * @property {Record<string, number>} account the time of "working", and of each kind of loss
 * @property {LossData[]} losses
 * @property {string[]} caveats
 */

/** @typedef {Account & {times?: LossTimesData}} ScalingData */

/**
 * @typedef {object} SourceFile
 * @property {string} name
 * @property {string} problem
 * @property {Record<number, string>} lines only those around the functions that ran
 */

/**
 * @typedef {object} ProfileData
 * @property {"cpu" | "wall"} clock
 * @property {string[]} notes
 * @property {number} runs
 * @property {number} threads
 * @property {number} idleThreads whose waits the whole leaves out
 * @property {number} execs
 * @property {number} hasStacks
 * @property {number} hasCalls
 * @property {number} isStretch 1 under --from or --to
 * @property {number} samples
 * @property {Flat} times elapsed, user, system, blocked, ready, overhead, idle waits that are left out
 * @property {ScopeData} whole
 * @property {TeamData[]} teams
 * @property {LockData[]} locks
 * @property {TimelineData} [timeline]
 * @property {ScalingData} [scaling]
 * @property {(number | string)[]} functions ID, name, shorter, shortest, object, file, line
 * @property {(number | string)[]} aliases function, another name
 * @property {string[]} libraries by object; "" for a program
 * @property {SourceFile[]} files
 */

/** @type {ProfileData} */
const data = JSON.parse(byId("profile").textContent ?? "");

/**
 * The rows of a table that is stored as one array.
 * @template T
 * @param {T[]} flat
 * @param {number} width
 */
function* records(flat, width) {
  for (let at = 0; at < flat.length; at += width) {
    yield flat.slice(at, at + width);
  }
}

/**
 * What MAP has for KEY.  MAKE gives it if there is nothing yet.
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {() => NoInfer<Value>} make
 */
function entry(map, key, make) {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

/**
 * @template {{time: number}} T
 * @param {Iterable<T>} items
 */
function longestFirst(items) {
  return [...items].sort((a, b) => b.time - a.time);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} measure
 */
function greatest(items, measure) {
  return items.reduce((most, item) => Math.max(most, measure(item)), 0);
}

/** @param {Float64Array | number[]} values */
function sumOf(values) {
  return [...values].reduce((sum, value) => sum + value, 0);
}
