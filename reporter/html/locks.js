// The contended locks, and for one of them, the code that waited and the code that held it.

/** @typedef {{index: number, time: number, waiters: Spot[], holders: Spot[], unknown: number}} Contention */

/**
 * One spot for each function, at its heaviest line.
 * @param {Spot[]} spots the longest first
 */
function byFunction(spots) {
  /** @type {Map<Fn, Spot>} */
  const sums = new Map();
  for (const spot of spots) {
    entry(sums, spot.fn, () => ({ ...spot, time: 0 })).time += spot.time;
  }
  return longestFirst(sums.values());
}

/**
 * The waits are those of SCOPE in STRETCH.  The holders' shares of them are estimates: each
 * stack's blame for the whole run, scaled by how much of that stack's time falls in the stretch.
 * @param {Scope} scope
 * @param {Stretch} stretch
 * @returns {Contention[]}
 */
function locksIn(scope, stretch) {
  /** @type {Map<number, [number, number][]>} frames and times, by lock */
  const waits = new Map(), blames = new Map(waits);
  eachCell(scope.tracks, stretch, (frame, doing, time) => {
    if (doing >= FIRST_LOCK) {
      entry(waits, doing - FIRST_LOCK, () => []).push([frame, time]);
    }
  });
  const inside = frameTimes(whole, stretch), always = frameTimes(whole, ALL_SLICES);
  for (const [frame, lock, time] of records(timeline.blames, 3)) {
    if (inside[frame] && timedFrames[frame].user) {
      entry(blames, lock, () => []).push([frame, time * inside[frame] / always[frame]]);
    }
  }
  const sum = (/** @type {Spot[]} */ spots) => sumOf(spots.map(({ time }) => time));
  return longestFirst(Array.from(waits, ([index, frames]) => {
    const waiters = byFunction(spotsIn(frames, "user"));
    const blamed = byFunction(spotsIn(blames.get(index) ?? [], "user"));
    const time = sum(waiters), lock = data.locks[index];
    const known = blamed.length ? time * (1 - lock.unknown / lock.time) : 0;
    const holders = blamed.map((spot) => ({ ...spot, time: known * spot.time / sum(blamed) }));
    return { index, time, waiters, holders, unknown: time - known };
  })).sort((a, b) => Number(data.locks[a.index].kind === "futex") - Number(data.locks[b.index].kind === "futex"));
}

class Locks {
  /** @type {List<Contention>} */
  list = new List("locks", {
    cells: ({ index, time }) => {
      const { name, kind } = data.locks[index];
      const cell = element("span", "named", cutInMiddle(name), element("span", "faint", name.startsWith(`${kind} in `) ? "" : kind));
      return [timeCell(time, time / this.longest), titled(name, cell)];
    },
    choose: ({ index }, passing) => choose({ lock: index }, passing),
    follows: true,
  });
  waiters = this.parties("waiters");
  holders = this.parties("holders");
  longest = 1;

  constructor() {
    watch(["figures"], () => this.load());
    watch(["figures", "lock"], () => this.show());
  }

  /**
   * @param {string} id
   * @returns {List<Spot>}
   */
  parties(id) {
    return new List(id, {
      cells: (/** @type {Spot} */ spot) => [timeCell(spot.time, spot.time / this.list.items[this.list.cursor].time), placeCell(spot)],
      choose: (spot) => visit(spot),
    });
  }

  load() {
    const narrowed = Boolean(data.timeline && (state.stretch || state.scope !== whole));
    const items = narrowed ? locksIn(state.scope, state.stretch ?? ALL_SLICES) :
      data.locks.map(({ time, unknown, waiters, holders }, index) =>
        ({ index, time, unknown, waiters: spotsOf(waiters), holders: spotsOf(holders) }));
    this.longest = greatest(items, ({ time }) => time) || 1;
    byId("holders-time").textContent = narrowed ? "About" : "Time";
    byId("locks").style.setProperty("--rows", `${Math.max(items.length, 1.4)}`);
    this.list.show(items, data.clock === "wall" ? "Nothing waited for a lock here." :
      "The CPU clock sees no waiting. To see locks, run with MCOUNTMT_CLOCK=wall.");
  }

  show() {
    const { items } = this.list;
    const at = Math.max(items.findIndex(({ index }) => index === state.lock), items.length ? 0 : -1);
    const lock = items.at(at);
    this.list.moveTo(at);
    byId("parties").hidden = !lock;
    this.waiters.show(lock?.waiters ?? []);
    this.holders.show(lock?.holders ?? [], "No holder was seen.");
    const isPartly = lock && lock.holders.length && lock.unknown >= lock.time / 100;
    byId("locks-note").hidden = !isPartly;
    byId("locks-note").textContent = isPartly ? `For ${formatTime(lock.unknown)}, no holder was seen.` : "";
  }
}
