// Times and counts as the page shows them.

/**
 * One unit throughout, so that columns can be compared at a glance.
 * @param {number} microseconds
 */
function formatTime(microseconds) {
  return `${(microseconds / 1e6).toFixed(3)} s`;
}

/** @param {number} share */
function formatPercent(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/** @param {number} microseconds */
function shareOf(microseconds) {
  return microseconds / (state.figures.time || 1);
}

/** @param {number} microseconds */
function timeAndShare(microseconds) {
  return `${formatTime(microseconds)} (${formatPercent(shareOf(microseconds))})`;
}

/** @param {Count | bigint} count */
function formatCount(count) {
  return BigInt(count).toLocaleString("en");
}

/**
 * @param {Count | bigint} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${formatCount(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;
}

/**
 * As in the flat profile, a function's calls of itself are not among its calls.
 * @param {{calls: Count, recursive?: Count}} row
 */
function outsideCalls({ calls, recursive = 0 }) {
  return BigInt(calls) - BigInt(recursive);
}

/** @param {{calls: Count, recursive?: Count}} row */
function formatCalls(row) {
  return row.calls ? `${row.recursive ? "↻ " : ""}${formatCount(outsideCalls(row))}` : "";
}

/**
 * Make the column of calls within BOX as wide as the widest count among ROWS.
 * @param {HTMLElement} box
 * @param {{calls: Count, recursive?: Count}[]} rows
 */
function fitCalls(box, rows) {
  const most = greatest(rows, (row) => Number(outsideCalls(row)) * (row.recursive ? 100 : 1));
  box.style.setProperty("--calls", `${Math.max(formatCount(most).length, 4) + 0.6}ch`);
}

/**
 * @param {number} microseconds
 * @param {number} share
 */
function timeCell(microseconds, share = shareOf(microseconds)) {
  return meter(microseconds ? formatTime(microseconds) : "", share);
}

/** @param {Stretch} stretch */
function formatStretch({ first, end }) {
  return `${(sliceStart(first) / 1e6).toFixed(3)} to ${formatTime(sliceStart(end))}`;
}
