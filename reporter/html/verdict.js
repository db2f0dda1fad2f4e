// What the page opens on: how well the CPUs were used, what kept them idle, and the costliest lines.

const SPOTS_SHOWN = 3;

/**
 * Advice that an earlier loss has given is not repeated.
 * @param {LossData} loss
 * @param {number} index
 * @param {LossData[]} losses
 */
function lossItem({ kind, time, finding, advice, place }, index, losses) {
  const isNew = losses.findIndex((loss) => loss.advice === advice) === index;
  const text = element("div", "", place.length ? link(() => visit(placeOf(place)), finding) : finding,
    ...isNew ? [element("p", "faint", advice)] : []);
  text.style.borderColor = `var(--as-${kind})`;
  return element("li", "", element("span", "number", formatTime(time)), text);
}

/** @param {Account} scaling */
function accountOf({ account, losses }) {
  const all = sumOf(Object.values(account));
  const kinds = Object.entries(account).filter(([, time]) => time >= all / 200);
  const items = losses.map(lossItem);
  return [
    element("div", "stack", ...kinds.map(([kind, time]) =>
      titled(`${kind}: ${formatTime(time)}`, swatch(`as-${kind}`, time / all)))),
    element("div", "legend", ...kinds.map(([kind, time]) =>
      element("span", "", swatch(`as-${kind}`), `${kind === "mpi" ? "MPI" : kind} ${Math.round(100 * time / all)}%`))),
    ...items.length ? [element("h3", "", "Where CPU time is lost"), element("ul", "losses", ...items)] : [],
  ];
}

/** @param {Spot[]} spots */
function costliestOf(spots) {
  const items = spots.slice(0, SPOTS_SHOWN).map((spot) => element("li", "",
    element("span", "number", formatTime(spot.time)), link(() => visit(spot), placeCell(spot))));
  const title = `${spots[0]?.file ? "Lines" : "Code"} with the most work` +
    (spots[0]?.file && data.hasStacks ? ", library calls included" : "");
  const block = element("div", "costliest", element("h3", "", title), element("ul", "spots", ...items));
  block.style.setProperty("--others", `${items.length - 1}`);
  return items.length ? [block] : [];
}

/** The headline where there is no account of the CPUs. */
function plainVerdict() {
  const { scope, stretch, figures } = state;
  if (stretch) {
    const cpus = (splitIn(scope, stretch).working * scope.weight / lengthOf(stretch)).toFixed(2);
    return `From ${formatStretch(stretch)}, ${scope === whole ? "the run" : scope.name} kept ${cpus} CPUs at work.`;
  }
  if (scope !== whole) {
    const { working, waiting, ready } = scope.split;
    return `${scope.name} works for ${formatTime(working)}` + (waiting ? `, waits for ${formatTime(waiting)}` : "") +
      `${ready ? `, and is ready but without a CPU for ${formatTime(ready)}` : ""}.`;
  }
  const [spot] = figures.spots;
  if (!spot) {
    return figures.time ? "No function was seen at work." : "No time was recorded.";
  }
  const where = spot.file ? ` at ${fileAndLine(spot)}` : "";
  return `${spot.fn.bareName}${where} does ${formatPercent(spot.time / figures.work)} of the work.`;
}

/** @returns {string[]} */
function remarksOnView() {
  const { stretch, scope } = state;
  if (stretch) {
    const [from, to] = [stretch.first, stretch.end].map((slice) => sliceStart(slice) / 1e6);
    return [
      ...timeline.thinned ? ["To stay small, this page holds only a draw of each moment's stacks, so " +
        "the figures of a stretch are rougher than mtgprof's own."] : [],
      ...data.scaling ?
        [`For what a cure saves here: mtgprof --scaling --cpus=${data.scaling.cpus} --from=${from} --to=${to}`] : [],
    ];
  }
  if (state.figures.partial) {
    return ["To stay small, this page holds only the costliest functions, callers and lines of this one. " +
      "For all of them, give mtgprof --thread, or that process's profile alone."];
  }
  if (scope === whole && !whole.time) {
    return [`The program ended before its first sample${data.clock === "cpu" ? ", or it only waited" : ""}. ` +
      `Give it more work${data.clock === "cpu" ? ", or set MCOUNTMT_CLOCK=wall to see where it waits" : ""}.`];
  }
  if (!data.hasStacks) {
    return ["A gmon.out without its companion has no stacks, threads or timeline. " +
      "For those, link with -lmcountmt, and keep mtgmon.out beside it."];
  }
  return data.timeline ? [] : ["This profile does not say when its samples fell, so there is no timeline."];
}

function showVerdict() {
  const run = state.scope === whole && whole.time ? data.scaling : undefined;
  const scaling = run && state.stretch ? accountIn(run, state.stretch) : run;
  // One CPU that is always at work needs no account.
  const account = scaling && (scaling.cpus > 1 || scaling.losses.length) ? scaling : undefined;
  const remarks = [...account?.caveats ?? [], ...remarksOnView()];
  byId("headline").textContent = account?.verdict ?? plainVerdict();
  byId("findings").replaceChildren(...account ? accountOf(account) : [], ...costliestOf(state.figures.spots),
    ...remarks.map((text) => element("p", "remark faint", text)));
}
