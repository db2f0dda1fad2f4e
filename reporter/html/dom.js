// Finds and makes the page's elements.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function control(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`page.html has no ${type.name} called ${id}`);
  }
  return found;
}

/** @param {string} id */
function byId(id) {
  return control(id, HTMLElement);
}

/**
 * Strings among CHILDREN become text nodes: nothing from a profile is ever parsed as markup.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} title what the pointer brings up
 * @param {HTMLElement} target
 */
function titled(title, target) {
  return Object.assign(target, { title });
}

/**
 * A button that looks like a link.
 * @param {() => void} act
 * @param {...(Node | string)} children
 */
function link(act, ...children) {
  const made = element("button", "link", ...children);
  made.addEventListener("click", act);
  return made;
}

/**
 * A number over a bar that fills SHARE (0 to 1) of its cell.
 * @param {string} text
 * @param {number} share
 */
function meter(text, share) {
  const cell = element("span", "number meter", text);
  cell.style.setProperty("--share", `${100 * Math.min(share, 1)}%`);
  return cell;
}

/**
 * A piece of a stacked bar, or a legend's square.
 * @param {string} colour one of page.css, without its dashes
 * @param {number} [share] of the bar
 */
function swatch(colour, share) {
  const made = element("i", "");
  made.style.background = `var(--${colour})`;
  made.style.width = share === undefined ? "" : `${100 * share}%`;
  return made;
}

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}
