// The page's header and switches, and the start.

function showSummary() {
  const clock = data.clock === "wall" ? "wall-clock time" : "CPU time";
  const sizes = teams.map(({ noun, scopes: peers }) => {
    // Exec begins a new scope, but no new process.
    const count = noun === "threads" ? data.threads : peers.length - (noun === "programs" ? 0 : data.execs);
    return count > 1 ? ` in ${formatCount(count)} ${noun}` : "";
  });
  const [elapsed, user, system, blocked, ready, overhead, idle] = data.times;
  /** @type {[unknown, string, string?][]} whether it applies, its text, and what that means */
  const facts = [
    [true, `${formatTime(whole.time)} of ${clock}${sizes.reverse().join("")}`],
    [data.isStretch && data.timeline, `only ${formatStretch(ALL_SLICES)} of the run`],
    [elapsed, `${formatTime(elapsed)} elapsed`],
    [user || system, `user ${formatTime(user)}, system ${formatTime(system)}`,
      "CPU time in the program's code, and in the kernel on its behalf"],
    [blocked, `blocked ${formatTime(blocked)}`, "Asleep or waiting, off the CPU"],
    [ready, `waiting for a CPU ${formatTime(ready)}`, "Ready to run, while other threads had the CPUs"],
    [true, counted(data.samples, "sample")],
    [overhead, `overhead ${formatTime(overhead)}, left out`,
      "The profiler's own time, for counting calls and taking samples, is in no row or total"],
    [idle, `${formatTime(idle)} of ${counted(data.idleThreads, "idle thread")} are left out`,
      "They did little but wait. Their lanes show where, and mtgprof --idle counts them in."],
    [data.runs > 1, `${data.runs} runs are added up`],
    [!data.hasStacks, "no stacks: totals are estimated from call counts"],
  ];
  byId("title").textContent = document.title;
  byId("summary").append(...facts.filter(([applies]) => applies)
    .map(([, text, meaning = ""]) => titled(meaning, element("span", "", text))));

  byId("notes").hidden = !data.notes.length;
  byId("notes-title").textContent = `${counted(data.notes.length, "note")} on this profile`;
  byId("notes-list").append(...data.notes.map((note) => element("li", "", note)));
}

/**
 * Tie a menu to one of the reader's choices.
 * @template {"scope" | "team"} Key
 * @param {string} id
 * @param {Key} key
 * @param {NonNullable<State[Key]>[]} items
 * @param {(item: NonNullable<State[Key]>) => string} describe
 */
function startMenu(id, key, items, describe) {
  const menu = control(id, HTMLSelectElement);
  items.forEach((item) => menu.append(new Option(describe(item))));
  byId(`${id}-label`).hidden = items.length < 2;
  menu.addEventListener("change", () => choose({ [key]: items[menu.selectedIndex] }));
  watch([key], () => {
    menu.selectedIndex = items.findIndex((item) => item === state[key]);
  });
}

/** @param {Table} table */
function startSearch(table) {
  const box = control("search", HTMLInputElement);
  box.addEventListener("input", () => choose({ query: box.value }, true));
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === "ArrowDown") {
      event.preventDefault();
      table.enter();
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== box) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
  watch(["query"], () => {
    box.value = state.query;
  });
}

function startTheme() {
  const paint = (/** @type {boolean} */ dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    byId("theme").setAttribute("aria-pressed", `${dark}`);
    choose({ dark });
  };
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", () => paint(system.matches));
  byId("theme").addEventListener("click", () => paint(!state.dark));
  paint(system.matches);
}

/** Balance and Locks take turns beside the flame graph. */
function startTabs() {
  byId("side-panel").hidden = !PANES.length;
  for (const pane of ["balance", "locks"]) {
    byId(`${pane}-tab`).hidden = !PANES.includes(pane);
    byId(`${pane}-tab`).addEventListener("click", () => choose({ pane }));
    watch(["pane"], () => {
      byId(`${pane}-pane`).hidden = state.pane !== pane;
      byId(`${pane}-tab`).setAttribute("aria-pressed", `${state.pane === pane}`);
    });
  }
}

function start() {
  showSummary();
  fitCalls(document.body, [...whole.figures.rows.values()]);
  document.body.style.setProperty("--time", `${Math.max(formatTime(whole.time).length, 7) + 0.3}ch`);
  document.body.classList.toggle("timed", Boolean(data.timeline));
  document.body.classList.toggle("stackless", !data.hasStacks && !teams.length);
  startTheme();
  startAddress();
  startMenu("picker", "scope", scopes, ({ name, time }) => `${name}: ${formatTime(time)}`);
  startMenu("team", "team", teams, ({ noun }) => noun);
  startTabs();
  watch(["figures"], showVerdict);
  if (data.timeline) {
    new Lanes();
  }
  new Flame();
  new Balance();
  new Locks();
  startSearch(new Table());
  new Detail();
}

start();
