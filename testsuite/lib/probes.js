// What the tests ask of a page.  browser.py runs these in it.

function all(selector) {
  return [...document.querySelectorAll(selector)];
}

function nextFrame() {
  return new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}

// Go STEPS through the page's own history, and wait until it has been told.
function traverse(steps) {
  return new Promise((done) => {
    window.addEventListener("popstate", () => done(), { once: true });
    window.history.go(steps);
  });
}

function texts(selector) {
  return all(selector).map((element) => element.textContent);
}

function box(selector) {
  return document.querySelector(selector).getBoundingClientRect();
}

function widths(selector) {
  return all(selector).map((element) => element.getBoundingClientRect().width);
}

// The texts that do not fit their elements.
function clipped(selector) {
  return all(selector).filter((element) => element.scrollWidth > element.clientWidth)
    .map((element) => element.textContent);
}

// Scroll as far right as the reader can.
function scrollRight(selector) {
  const element = document.querySelector(selector);
  element.scrollLeft = element.scrollWidth;
}

// The colour of a canvas at shares of its width and height, as "#rrggbb", or "" where it is bare.
function colourAt(selector, across, down) {
  const canvas = document.querySelector(selector);
  const [red, green, blue, alpha] = canvas.getContext("2d")
    .getImageData(across * canvas.width, down * canvas.height, 1, 1).data;
  return alpha ? `#${(1 << 24 | red << 16 | green << 8 | blue).toString(16).slice(1)}` : "";
}
