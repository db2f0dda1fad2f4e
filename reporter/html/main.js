// The page's header, and the start.

function showSummary() {
  const clock = profile.clock === "wall" ? "wall-clock time" : "CPU time";
  const teams = profile.teams.map(({ noun, scopes }) => {
    // Exec begins a new scope, but no new process or thread.
    const count = scopes.length - (noun === "programs" ? 0 : profile.execs);
    return count > 1 ? ` in ${formatCount(count)} ${noun}` : "";
  });
  const facts = [
    `${formatTime(profile.whole.time)} of ${clock}${teams.reverse().join("")}`,
    counted(profile.samples, "sample"),
  ];
  if (profile.runs > 1) {
    facts.push(`${profile.runs} runs are added up`);
  }
  if (!profile.hasStacks) {
    facts.push("no stacks: totals are estimated from call counts");
  }
  byId("title").textContent = document.title;
  byId("summary").textContent = facts.join(" · ");

  const notes = byId("notes");
  notes.hidden = !profile.notes.length;
  notes.querySelector("summary").textContent = `${counted(profile.notes.length, "note")} on this profile`;
  notes.querySelector("ul").append(...profile.notes.map((note) => element("li", "", note)));
}

function startPicker() {
  const picker = byId("picker");
  const scopes = [profile.whole, ...profile.teams.flatMap((team) => team.scopes)];
  for (const scope of scopes) {
    picker.append(new Option(`${scope.name}: ${formatTime(scope.time)}`));
  }
  byId("picker-label").hidden = scopes.length < 2;
  picker.addEventListener("change", () => state.set({ scope: scopes[picker.selectedIndex] }));
  state.watch(["scope"], () => {
    picker.selectedIndex = scopes.indexOf(state.scope);
  });
}

function startSearch(table) {
  const search = byId("search");
  search.addEventListener("input", () => state.set({ query: search.value.toLowerCase() }));
  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === "ArrowDown") {
      event.preventDefault();
      table.enter();
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
      search.select();
    }
  });
}

function startTheme() {
  const choose = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    byId("theme").setAttribute("aria-pressed", dark);
    state.set({ dark });
  };
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", () => choose(system.matches));
  byId("theme").addEventListener("click", () => choose(!state.dark));
  choose(system.matches);
}

// Of the ten costliest functions, the first whose source can be shown, or else the first.
function firstSelection() {
  profile.whole.unpack();
  const functions = [...profile.whole.rows.keys()].filter((fn) => !fn.name.startsWith("<")).slice(0, 10);
  return functions.find((fn) => fn.file && fn.line in fn.file.lines) ?? functions[0];
}

function start() {
  showSummary();
  startPicker();
  new Flame();
  startSearch(new Table());
  new Detail();
  byId("balance-panel").hidden = !profile.teams.length;
  if (profile.teams.length) {
    new Balance();
  }
  const selected = firstSelection();
  fitCalls(document.body, [...profile.whole.rows.values()]);
  document.body.style.setProperty("--time", `${Math.max(formatTime(profile.whole.time).length, 8)}ch`);
  state.set({ scope: profile.whole, selected });
  startTheme();
}

start();
