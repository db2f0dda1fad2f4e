// A bar for each thread or process: its work, the selected function's part of that, and its waits.

class Balance {
  constructor() {
    const over = byId("balance-over");
    over.append(...profile.teams.map((team) => new Option(team.noun)));
    over.hidden = profile.teams.length < 2;
    over.addEventListener("change", () => this.load(profile.teams[over.selectedIndex]));
    this.list = new List("balance", {
      cells: (scope) => this.cells(scope),
      choose: (scope) => state.set({ scope: scope === state.scope ? profile.whole : scope }),
    });
    this.load(profile.teams[0]);
    state.watch(["scope"], () => this.list.moveTo(this.team.scopes.indexOf(state.scope)));
    state.watch(["selected"], () => this.describe());
  }

  load(team) {
    this.team = team;
    this.longest = team.scopes.reduce((most, scope) => Math.max(most, scope.working + scope.waiting), 1);
    this.list.show(team.scopes, "", team.scopes.indexOf(state.scope));
    this.describe();
  }

  cells(scope) {
    const chosen = scope.workOf(state.selected);
    const times = { chosen, working: Math.max(scope.working - chosen, 0), waiting: scope.waiting };
    const stack = element("span", "stack", ...Object.entries(times).map(([kind, time]) => {
      const bar = element("i", kind);
      bar.style.width = `${100 * time / this.longest}%`;
      return bar;
    }));
    stack.title = `working ${formatTime(scope.working)}, waiting ${formatTime(scope.waiting)}`;
    stack.setAttribute("aria-label", stack.title);
    return [element("span", "", scope.name), stack, element("span", "number", formatTime(chosen))];
  }

  describe() {
    this.list.draw();
    const spread = this.team.spreads.get(state.selected);
    let text = "The selected function does no work outside waits and parallel regions.";
    if (spread?.count === 1) {
      text = `Only ${spread.slowest.name} runs the selected function.`;
    } else if (spread) {
      const { least, mean, greatest, slowest, withinError } = spread;
      text = `Least ${formatTime(least)}, mean ${formatTime(mean)}, greatest ${formatTime(greatest)}.\n` +
        (withinError ? "That is even, to within sampling error." :
          `${slowest.name} is slowest; even balance would save ${formatTime(greatest - mean)}.`);
    }
    byId("balance-summary").textContent = text;
  }
}
