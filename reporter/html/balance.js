// Whether the threads, processes or programs share the work evenly: a verdict on the run, a bar of
// work for each, and the calls in which they wait longest.

const LEAST_WAIT = 0.02; // of the longest life, for a wait to be listed

/** @typedef {Split & {scope: Scope}} Peer */

class Balance {
  /** @type {Peer[]} */
  peers = [];
  mostWork = 1;
  longestLife = 1;
  /** @type {Uint8Array} With a stretch, the frames under the selected function. */
  under = new Uint8Array();
  /** @type {List<Peer>} */
  list = new List("balance", { cells: (peer) => this.cells(peer), choose: ({ scope }) => toggleScope(scope) });
  /** @type {List<Wait>} */
  waits = new List("waits", {
    cells: (wait) => this.waitCells(wait),
    choose: ({ scope, user, call }) => choose({ scope, selected: user ?? call }),
  });

  constructor() {
    watch(["selected", "stretch"], () => {
      this.under = state.stretch ? framesUnder(state.selected) : this.under;
    });
    watch(["team", "stretch"], () => this.load());
    watch(["team", "stretch", "scope"], () =>
      this.list.moveTo(this.peers.findIndex(({ scope }) => scope === state.scope)));
    watch(["team", "stretch", "selected"], () => this.describeSelected());
  }

  load() {
    const { team, stretch } = state;
    this.peers = (team?.scopes ?? []).map((scope) => ({ scope, ...stretch ? splitIn(scope, stretch) : scope.split }))
      .sort((a, b) => b.working - a.working);
    this.mostWork = greatest(this.peers, ({ working }) => working) || 1;
    this.longestLife = greatest(this.peers, ({ working, waiting }) => working + waiting) || 1;
    const pane = byId("balance-pane");
    pane.style.setProperty("--who", `${greatest(this.peers, ({ scope }) => scope.name.length) + 1}ch`);
    const columns = [pane.classList.toggle("waiting", this.peers.some(({ waiting }) => waiting)),
      pane.classList.toggle("ready", this.peers.some(({ ready }) => ready >= LEAST_WAIT * this.mostWork))];
    pane.style.setProperty("--splits", `${1 + columns.filter(Boolean).length}`);
    this.list.show(this.peers);
    const waits = this.peers.filter(({ scope }) => !scope.idle).flatMap((peer) => peer.waits)
      .filter(({ time }) => time >= LEAST_WAIT * this.longestLife);
    this.waits.show(longestFirst(waits).sort((a, b) => Number(!a.user) - Number(!b.user)));
    this.waits.box.hidden = byId("waits-head").hidden = !waits.length;
    byId("balance-verdict").replaceChildren(...this.judge());
  }

  /** @returns {(Node | string)[]} */
  judge() {
    const { team, stretch } = state;
    const [busiest] = this.peers;
    if (!team || !busiest.working) {
      return [`Nothing works${stretch ? " in this stretch" : ""}.`];
    }
    if (stretch || team.noun === "programs") {
      const all = sumOf(this.peers.map(({ working, scope }) => working * scope.weight));
      return [`${busiest.scope.name} does the most work${stretch ? " in this stretch" : ""}: ` +
        `${formatTime(busiest.working)} of ${formatTime(all)}.`];
    }
    const [worst] = team.findings;
    if (worst) {
      // What a cure saves is the verdict's to say: it knows when the CPUs were idle, and these sums do not.
      return [element("b", "", "Uneven"), " in ", link(() => choose({ selected: worst.fn }), nameOf(worst.fn)),
        `: ${worst.slowest.name} is slowest, with ${(worst.most / worst.mean).toFixed(2)} times the mean work.`];
    }
    const loss = data.scaling?.losses.find(({ kind, place }) => kind === "imbalance" && place.length);
    if (loss) {
      const place = placeOf(loss.place), others = (loss.places ?? 1) - 1;
      return [element("b", "", "Uneven at times"), " in ", link(() => visit(place), nameOf(place.fn)),
        others ? ` and ${counted(others, "other place")}` : "",
        `, which leaves CPUs idle for ${formatTime(loss.time)}, though no one is slowest over the whole run.`];
    }
    return [...team.spreads.values()].some(({ count }) => count > 1) ?
      [element("b", "", "Even"), ` over the whole run, among ${team.noun} that do the same work.`] :
      [`No two ${team.noun} do the same work, so there is nothing to balance.`];
  }

  /**
   * The selected function's total time in SCOPE, and the part of it that is work.
   * @param {Scope} scope
   */
  selectedIn(scope) {
    const { selected, stretch } = state;
    let total = 0, work = 0;
    if (stretch) {
      eachCell(scope.tracks, stretch, (frame, doing, time) => {
        total += this.under[frame] * time;
        work += doing === WORKING ? this.under[frame] * time : 0;
      });
    } else if (selected) {
      total = scope.figures.rows.get(selected)?.total ?? 0;
      work = scope.workOf(selected);
    }
    return { total: total / scope.weight, work: work / scope.weight };
  }

  /**
   * A bar is work alone, so the peer that holds the others up has the longest.
   * @param {Peer} peer
   */
  cells({ scope, working, waiting, ready }) {
    const { total, work } = this.selectedIn(scope);
    const bar = element("span", "stack", swatch("chosen", work / this.mostWork),
      swatch("working", Math.max(working - work, 0) / this.mostWork));
    const times = [working, waiting, ready, total].map((time) => element("span", "number", time ? formatTime(time) : ""));
    times[1].classList.add("wait");
    times[2].classList.add("starved");
    if (!state.stretch && scope.figures.omitted && !total) {
      titled("Not among its costliest functions", times[3]).textContent = "little";
    }
    return [scopeCell(scope), bar, ...times];
  }

  /** @param {Wait} wait */
  waitCells({ scope, call, user, time }) {
    const place = user ? `${call.bareName}${user === call ? "" : ` from ${user.bareName}`}` : `idle in ${call.bareName}`;
    return [timeCell(time, time / this.longestLife), scopeCell(scope), titled(place, element("span", "", place))];
  }

  describeSelected() {
    const { team, selected, stretch } = state;
    this.list.draw();
    byId("balance-chosen").replaceChildren(selected?.bareName ?? "");
    byId("balance-chosen").title = selected ? `Total time of ${selected.name}; the dark part of a bar is its work` : "";
    const text = team && selected && !stretch ? compare(team, selected) : "";
    byId("balance-summary").textContent = byId("balance-summary").title = text;
    byId("balance-summary").hidden = !text;
  }
}

/**
 * A sentence on FN's work over the whole run.
 * @param {Team} team
 * @param {Fn} fn
 */
function compare(team, fn) {
  const spread = team.spreads.get(fn);
  if (spread && spread.count > 1 && team.noun !== "programs") {
    const { count, least, most, slowest, withinError } = spread;
    return `${fn.bareName}: ${formatTime(least)} to ${formatTime(most)} of work in ${count} ${team.noun}; ` +
      (withinError ? "even, within sampling error." : `${slowest.name} is slowest.`);
  }
  const workers = longestFirst(team.scopes.map((scope) => ({ scope, time: scope.workOf(fn) / scope.weight })))
    .filter(({ time }) => time);
  if (workers.length === 1 && !team.scopes.some(({ own }) => own.omitted)) {
    return `Only ${workers[0].scope.name} works in ${fn.bareName}.`;
  }
  return workers.length ? `${workers[0].scope.name} spends the most in ${fn.bareName}: ${formatTime(workers[0].time)}.` : "";
}
