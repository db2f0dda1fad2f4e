// The profile, as export/html.c writes it, and what the reader has chosen to see of it.

// The rows of a table that is stored as one flat array.
function* records(flat, width) {
  for (let at = 0; at < flat.length; at += width) {
    yield flat.slice(at, at + width);
  }
}

function addTo(map, key, item) {
  (map.get(key) ?? map.set(key, []).get(key)).push(item);
}

// The whole run, a thread or a process.  Its tables are unpacked when they are first needed.
class Scope {
  constructor(data, functions) {
    Object.assign(this, { data, functions, name: data.name, time: data.time });
    [this.working, this.waiting] = data.split ?? [];
  }

  unpack() {
    if (this.rows) {
      return;
    }
    const { data, functions } = this;
    Object.assign(this, { rows: new Map(), callers: new Map(), callees: new Map(), lines: new Map() });
    for (const [id, calls, self, total] of records(data.rows, 4)) {
      this.rows.set(functions[id], { fn: functions[id], calls, self, total });
    }
    for (const [caller, callee, calls, total] of records(data.arcs, 4)) {
      addTo(this.callers, functions[callee], { fn: functions[caller], calls, total });
      addTo(this.callees, functions[caller], { fn: functions[callee], calls, total });
    }
    for (const [id, file, number, calls, self, total] of records(data.lines, 6)) {
      addTo(this.lines, functions[id], { file: profile.files[file], number, calls, self, total });
    }
  }

  get stacks() {
    const names = { p: "program", l: "library", w: "waiting", o: "other" };
    const kinds = Array.from(this.data.colours, (letter) => names[letter]);
    const stacks = { parent: [0], functions: [undefined], self: [0], kinds };
    for (const [parent, id, self] of records(this.data.nodes, 3)) {
      stacks.parent.push(parent);
      stacks.functions.push(this.functions[id]);
      stacks.self.push(self);
    }
    return stacks;
  }

  // Where it waits longest: in which call, and from which function of the user's.
  get waits() {
    return Array.from(records(this.data.waits, 4), ([call, user, idle, time]) =>
      ({ scope: this, call: this.functions[call], user: this.functions[user], idle, time }));
  }

  // The time that FN and its callees spent working here, as opposed to waiting.
  workOf(fn) {
    this.works ??= new Map(records(this.data.works, 2));
    return this.works.get(fn?.id) ?? 0;
  }
}

function readTeam(data, functions) {
  const scopes = data.scopes.map((scope) => new Scope(scope, functions));
  const spreads = new Map();
  for (const [id, count, least, mean, greatest, slowest, withinError] of records(data.spreads, 7)) {
    spreads.set(functions[id], { count, least, mean, greatest, slowest: scopes[slowest], withinError });
  }
  return { noun: data.noun, scopes, spreads };
}

function readProfile(data) {
  const functions = [];
  for (const [id, name, shortName, bareName, object, file, line] of records(data.functions, 7)) {
    const library = data.libraries[object];
    functions[id] = {
      id, name, line, library,
      shortName: shortName || name,
      bareName: bareName || shortName || name,
      lowerName: `${name} ${library}`.toLowerCase(),
      file: line ? data.files[file] : undefined,
    };
  }
  const teams = data.teams.map((team) => readTeam(team, functions));
  return { ...data, functions, teams, whole: new Scope(data.whole, functions) };
}

const profile = readProfile(JSON.parse(byId("profile").textContent));

// Holds scope, selected (a function), query and dark.  The panels change it and watch it, and
// know nothing of each other.
const state = {
  query: "",
  watchers: [],

  watch(keys, act) {
    this.watchers.push({ keys, act });
  },

  set(changes) {
    changes.scope?.unpack();
    Object.assign(this, changes);
    for (const { keys, act } of this.watchers) {
      if (keys.some((key) => key in changes)) {
        act();
      }
    }
  },

  matches(fn) {
    return fn.lowerName.includes(this.query);
  },
};

// One unit throughout, so that columns can be compared at a glance.
function formatTime(microseconds) {
  return `${(microseconds / 1e6).toFixed(3)} s`;
}

function shareOf(microseconds) {
  return microseconds / (state.scope.time || 1);
}

function formatShare(microseconds) {
  return `${(100 * shareOf(microseconds)).toFixed(1)}%`;
}

function timeAndShare(microseconds) {
  return `${formatTime(microseconds)} (${formatShare(microseconds)})`;
}

// COUNT is a string where a number could not hold it exactly.
function formatCount(count) {
  return count ? BigInt(count).toLocaleString("en") : "";
}

// Make the column of calls within BOX as wide as the largest count among ROWS.
function fitCalls(box, rows) {
  const widest = rows.reduce((most, row) => Math.max(most, row.calls), 1000);
  box.style.setProperty("--calls", `${formatCount(widest).length + 0.5}ch`);
}

function counted(count, noun) {
  return `${formatCount(count) || 0} ${noun}${count === 1 ? "" : "s"}`;
}

function timeCell(microseconds, share = shareOf(microseconds)) {
  return meter(microseconds ? formatTime(microseconds) : "", share);
}

function nameCell(fn) {
  const library = fn.name.includes(fn.library) ? "" : `  ${fn.library}`;
  const cell = element("span", "", element("span", "name", fn.shortName), element("span", "faint", library));
  return Object.assign(cell, { title: fn.name + library });
}
