// A bar for each thread, process or program: its work, the selected function's part of that, and its waits.
// Below them, the calls in which they wait longest.

const PEERS_IN_SIGHT = 8; // of more than this, the busiest come first
const LEAST_WAIT = 0.02; // of the longest bar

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
    this.waits = new List("waits", {
      cells: (wait) => this.waitCells(wait),
      choose: ({ scope, user }) => state.set({ scope, selected: user }),
    });
    this.load(profile.teams[0]);
    state.watch(["scope"], () => this.list.moveTo(this.list.items.indexOf(state.scope)));
    state.watch(["selected"], () => this.describe());
  }

  load(team) {
    this.team = team;
    this.longest = team.scopes.reduce((most, scope) => Math.max(most, scope.working + scope.waiting), 1);
    const widest = team.scopes.reduce((most, scope) => Math.max(most, scope.name.length), 4);
    byId("balance-panel").style.setProperty("--who", `${widest}ch`);
    const scopes = [...team.scopes];
    if (scopes.length > PEERS_IN_SIGHT) {
      scopes.sort((a, b) => b.working - a.working);
    }
    this.list.show(scopes, "", scopes.indexOf(state.scope));
    const waits = team.scopes.flatMap((scope) => scope.waits)
      .filter(({ time }) => time >= LEAST_WAIT * this.longest);
    this.waits.show(waits.sort((a, b) => b.time - a.time));
    this.waits.box.hidden = byId("waits-head").hidden = !waits.length;
    this.describe();
  }

  waitCells({ scope, call, user, idle, time }) {
    const place = user === call ? `${idle ? "idle in " : ""}${call.shortName}` :
      `${call.bareName} from ${user.shortName}`;
    return [
      timeCell(time, time / this.longest), element("span", "", scope.name),
      Object.assign(element("span", "", place), { title: place }),
    ];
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
    let text = "Select a function that works, to compare its time.";
    if (spread?.count === 1) {
      text = `Only ${spread.slowest.name} runs the selected function.`;
    } else if (spread && this.team.noun === "programs") {
      text = `${spread.slowest.name} spends the most in the selected function: ${formatTime(spread.greatest)}.`;
    } else if (spread) {
      const { least, mean, greatest, slowest, withinError } = spread;
      text = `Least ${formatTime(least)}, mean ${formatTime(mean)}, greatest ${formatTime(greatest)}.\n` +
        (withinError ? "That is even, to within sampling error." :
          `${slowest.name} is slowest; balance would save ${formatTime(greatest - mean)}.`);
    }
    byId("balance-summary").textContent = text;
  }
}
