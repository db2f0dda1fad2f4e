// The account of --scaling for a stretch, added up from when each loss fell.

// As in analysis/scaling.c: a smaller loss is no finding.
const LEAST_LOSS_SHARE = 0.02, LEAST_LOSS_SAMPLES = 2;
const LOSSES_SHOWN = 8;

/**
 * @param {Flat} series slice, time
 * @param {Stretch} stretch
 */
function timeIn(series, { first, end }) {
  return sumOf(Array.from(records(series, 2), ([slice, time]) => slice >= first && slice < end ? time : 0));
}

/**
 * A lock's loss is shared among its holders of the whole run.  Share it as the Locks pane does in
 * STRETCH, so that code which did not run then gets none.
 * @param {(LineLossData & {time: number})[]} lines
 * @param {Stretch} stretch
 */
function blameHolders(lines, stretch) {
  for (const { index, holders } of locksIn(whole, stretch)) {
    const sharers = lines.filter(({ lock }) => lock === data.locks[index].name);
    const lost = sumOf(sharers.map(({ time }) => time));
    const weights = sharers.map(({ place, time }) => {
      const alike = sumOf(sharers.map((other) => other.place[0] === place[0] ? other.time : 0));
      return (holders.find(({ fn }) => fn.id === place[0])?.time ?? 0) * time / (alike || 1);
    });
    const all = sumOf(weights);
    sharers.forEach((line, i) => {
      line.time = all ? lost * weights[i] / all : 0;
    });
  }
}

/**
 * Those of LEAST time or more, and the smaller ones of one kind together if they make twice that.
 * @param {LossData[]} losses the greatest first
 * @param {number} least
 */
function findingsAmong(losses, least) {
  /** @type {Map<string, LossData[]>} */
  const small = new Map();
  losses.filter(({ time, place }) => time && time < least && place.length)
    .forEach((loss) => entry(small, loss.kind, () => []).push(loss));
  const gathered = Array.from(small.values(), (alike) => ({
    ...alike[0], time: sumOf(alike.map(({ time }) => time)),
    finding: `In ${alike.length} places, each small. The greatest: ${alike[0].finding}`,
  }));
  return longestFirst([...losses.filter(({ time }) => time >= least),
    ...gathered.filter(({ time }) => time >= 2 * least)]);
}

/**
 * The stretch is judged by the CPUs of the whole run.  What a cure saves is no sum over slices, so
 * these findings do not say.
 * @param {ScalingData} scaling
 * @param {Stretch} stretch
 * @returns {Account | undefined}
 */
function accountIn({ cpus, caveats, times }, stretch) {
  const elapsed = timeIn(times?.elapsed ?? [], stretch);
  if (!times || !elapsed) {
    return undefined;
  }
  const account = Object.fromEntries(Object.entries(times.account)
    .map(([kind, series]) => [kind, timeIn(series, stretch)]));
  const lines = times.lines.map((line) => ({ ...line, time: timeIn(line.series, stretch) }));
  blameHolders(lines, stretch);
  /** @type {Map<string, LossData>} one for each kind and function, at its costliest line */
  const sums = new Map();
  for (const line of longestFirst(lines)) {
    entry(sums, `${line.kind} ${line.place[0]}`, () => ({ ...line, time: 0 })).time += line.time;
  }
  const least = Math.max(LEAST_LOSS_SHARE * cpus * elapsed, LEAST_LOSS_SAMPLES * times.period);
  const losses = findingsAmong(longestFirst(sums.values()), least).slice(0, LOSSES_SHOWN);
  const busy = account.working / elapsed;
  const verdict = `From ${formatStretch(stretch)}, ${busy.toFixed(2)} of ${counted(cpus, "CPU")} ` +
    `${cpus === 1 ? "was" : "were"} at work on average: ${Math.round(100 * busy / cpus)}% efficiency.`;
  return { verdict, cpus, account, losses, caveats };
}
