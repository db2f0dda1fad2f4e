// The figures of a stretch of the run.  mtgprof cannot know which stretch the reader will choose,
// so they are added up here, from the cells of the timeline.

/**
 * The slices from FIRST up to END.
 * @typedef {{first: number, end: number}} Stretch
 */

/**
 * USER is the innermost frame on the stack that is not the system's, and CALL the function that it
 * calls.  OWN is the innermost whose line the user can change.  Either may be 0.
 * @typedef {Place & {parent: number, kind: string, own: number, user: number, call: Fn}} TimedFrame
 */

// A cell's state.  IDLE is a wait that holds nobody up, and APART is such a wait that the whole
// run's figures leave out.  From FIRST_LOCK on, it waits for one of data.locks.
const WORKING = 0, READY = 2, IDLE = 3, APART = 4, FIRST_LOCK = 5; // and 1 is any other wait

const timeline = data.timeline ??
  { start: 0, end: 0, width: 1, thinned: 0, tracks: [], frames: [], colours: "", blames: [] };
const sliceCount = Math.ceil((timeline.end - timeline.start) / timeline.width);
/** @type {Stretch} */
const ALL_SLICES = { first: 0, end: sliceCount };

/** @type {TimedFrame[]} The first is the root, and parents come first. */
const timedFrames = Array.from(records(timeline.frames, 7), ([parent, ...rest], index) => ({
  ...placeOf(rest), parent, own: rest[3], user: rest[4], call: functions[rest[5]],
  kind: FRAME_KINDS[timeline.colours[index]],
}));

/** @param {number} slice */
function sliceStart(slice) {
  return Math.min(timeline.start + slice * timeline.width, timeline.end);
}

/** @param {Stretch} stretch */
function lengthOf({ first, end }) {
  return sliceStart(end) - sliceStart(first);
}

/**
 * @param {Track[]} tracks
 * @param {Stretch} stretch
 * @param {(frame: number, state: number, time: number, slice: number) => void} take
 */
function eachCell(tracks, { first, end }, take) {
  for (const { cells } of tracks) {
    for (let at = 0; at < cells.length && cells[at] < end; at += 4) {
      if (cells[at] >= first) {
        take(cells[at + 1], cells[at + 2], cells[at + 3], cells[at]);
      }
    }
  }
}

/**
 * Whether cells in STATE are in SCOPE's figures.
 * @param {Scope} scope
 * @param {number} state
 */
function counts(scope, state) {
  return state !== APART || scope !== whole;
}

/**
 * Whether they are in its lane and its waits, where its idle threads would bury the rest.
 * @param {Scope} scope
 * @param {number} state
 */
function matters(scope, state) {
  return (state !== IDLE && state !== APART) || scope.idle;
}

/**
 * Each frame's self time.
 * @param {Scope} scope
 * @param {Stretch} stretch
 * @param {number} [only] a state
 */
function frameTimes(scope, stretch, only) {
  const times = new Float64Array(timedFrames.length);
  eachCell(scope.tracks, stretch, (frame, state, time) => {
    times[frame] += (only === undefined ? counts(scope, state) : state === only) ? time : 0;
  });
  return times;
}

/**
 * The frame that is charged for FRAME.
 * @param {number} frame
 * @param {"own" | "user"} to
 */
function charged(frame, to) {
  return timedFrames[timedFrames[frame][to] || frame];
}

/** @param {Place} place */
function placeKey({ fn, file, line }) {
  return `${fn.id} ${line} ${file?.name}`;
}

/**
 * Add up times by the user's line that they were spent under.
 * @param {Iterable<[number, number]>} times of frames
 * @param {"own" | "user"} to
 * @returns {Spot[]}
 */
function spotsIn(times, to = "own") {
  /** @type {Map<string, Spot>} */
  const spots = new Map();
  for (const [frame, time] of times) {
    if (time) {
      const { fn, file, line } = charged(frame, to);
      entry(spots, placeKey({ fn, file, line }), () => ({ fn, file, line, time: 0 })).time += time;
    }
  }
  return longestFirst(spots.values());
}

/**
 * Give TAKE each frame that has time, outermost first.  ONCE(item) is true unless a frame further
 * out on the same stack asked it of the same item: that is how recursion counts once.
 * @param {StackNode[]} stacks
 * @param {(frame: number, once: (item: object) => boolean) => void} take
 */
function walkStacks(stacks, take) {
  /** @type {Map<number, number[]>} */
  const children = new Map();
  stacks.forEach(({ parent, total }, frame) => {
    if (frame && total) {
      entry(children, parent, () => []).push(frame);
    }
  });
  const onStack = new Set();
  /** @type {(number | object[])[]} frames to enter, and the items to give up on leaving one */
  const pending = [...children.get(0) ?? []];
  for (let next; (next = pending.pop()) !== undefined;) {
    if (typeof next !== "number") {
      next.forEach((item) => onStack.delete(item));
      continue;
    }
    /** @type {object[]} */
    const added = [];
    take(next, (item) => !onStack.has(item) && Boolean(onStack.add(item) && added.push(item)));
    pending.push(added);
    children.get(next)?.forEach((child) => pending.push(child));
  }
}

/**
 * What mtgprof's filters keep out of the whole run stays out of a stretch.
 * @param {Scope} scope
 * @param {Stretch} stretch
 */
function figuresIn(scope, stretch) {
  const shown = [whole.figures, scope.figures];
  const isShown = (/** @type {Fn} */ fn) => shown.some(({ rows }) => rows.has(fn));
  const times = frameTimes(scope, stretch);
  /** @type {StackNode[]} */
  const stacks = timedFrames.map(({ parent, fn, kind }, frame) => ({
    parent, kind, fn: isShown(fn) ? fn : undefined, self: times[frame], total: times[frame],
  }));
  for (let frame = stacks.length - 1; frame > 0; frame--) {
    stacks[stacks[frame].parent].total += stacks[frame].total;
  }
  const works = frameTimes(scope, stretch, WORKING);
  const spots = spotsIn([...works.entries()]
    .filter(([frame]) => timedFrames[frame].own && isShown(charged(frame, "own").fn)));
  const figures = { ...noFigures(stacks[0].total), work: sumOf(works), stacks, spots };

  /** @type {Map<string, Line>} */
  const lines = new Map();
  /** @type {Map<string, {total: number}>} */
  const arcs = new Map();
  walkStacks(stacks, (frame, once) => {
    const { fn, parent, self, total } = stacks[frame];
    if (!fn) {
      return;
    }
    const { file, line } = timedFrames[frame];
    const blank = { fn, calls: 0, self: 0, total: 0 };
    for (const item of [entry(figures.rows, fn, () => ({ ...blank, recursive: 0 })),
      entry(lines, placeKey({ fn, file, line }), () => ({ ...blank, file, line }))]) {
      item.self += self;
      item.total += once(item) ? total : 0;
    }
    const arc = entry(arcs, `${stacks[parent].fn?.id} ${fn.id}`, () => ({ total: 0 }));
    arc.total += once(arc) ? total : 0;
  });
  for (const caller of figures.rows.keys()) {
    for (const fn of new Set(shown.flatMap(({ callees }) => callees.get(caller) ?? []).map((arc) => arc.fn))) {
      const arc = arcs.get(`${caller.id} ${fn.id}`);
      if (arc) {
        addArc(figures, caller, fn, 0, arc.total);
      }
    }
  }
  for (const line of lines.values()) {
    if (line.file) {
      entry(figures.lines, line.fn, () => []).push(line);
    }
  }
  return figures;
}

/**
 * A flag for each frame: whether FN is on its stack.
 * @param {Fn | undefined} fn
 */
function framesUnder(fn) {
  const under = new Uint8Array(timedFrames.length);
  for (let frame = 1; frame < under.length; frame++) {
    under[frame] = under[timedFrames[frame].parent] || Number(timedFrames[frame].fn === fn);
  }
  return under;
}

/**
 * @param {Scope} scope
 * @param {Stretch} stretch
 * @returns {Split}
 */
function splitIn(scope, stretch) {
  const split = { working: 0, waiting: 0, ready: 0 };
  /** @type {Map<string, Wait>} */
  const waits = new Map();
  eachCell(scope.tracks, stretch, (frame, state, sum) => {
    const time = sum / scope.weight;
    if (state === WORKING || state === READY) {
      split[state === WORKING ? "working" : "ready"] += time;
    } else if (matters(scope, state)) {
      const { call } = timedFrames[frame];
      const user = timedFrames[frame].user ? charged(frame, "user").fn : undefined;
      split.waiting += time;
      entry(waits, `${user?.id} ${call.id}`, () => ({ scope, call, user, time: 0 })).time += time;
    }
  });
  return { ...split, waits: [...waits.values()] };
}
