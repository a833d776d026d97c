// Small helpers that write SVG. They are only ever given the constants in this folder.

export const INK = "#2b2440";
export const RED = "#d5283c";
export const PINK = "#ffb3bf";
export const GOLD = "#ffc933";
export const ORANGE = "#f7882f";
export const GREEN = "#4cb856";
export const BLUE = "#3d8fe0";
export const PURPLE = "#8a5cd0";
export const BROWN = "#9a6234";
export const WHITE = "#fff";
export const SKIN = "#ffd9b8";

export const BARE = 'stroke="none"';

export const circle = (x, y, r, fill, more = "") =>
  `<circle cx="${x}" cy="${y}" r="${r}" fill="${fill}" ${more}/>`;
export const oval = (x, y, rx, ry, fill, more = "") =>
  `<ellipse cx="${x}" cy="${y}" rx="${rx}" ry="${ry}" fill="${fill}" ${more}/>`;
export const box = (x, y, width, height, corner, fill, more = "") =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" rx="${corner}" fill="${fill}" ${more}/>`;
export const shape = (d, fill, more = "") => `<path d="${d}" fill="${fill}" ${more}/>`;
export const line = (d, colour = INK, width = 2.5) =>
  shape(d, "none", `stroke="${colour}" stroke-width="${width}"`);

export const moved = (transform, ...parts) => `<g transform="${transform}">${parts.join("")}</g>`;

/** The parts, and their mirror image across the middle of a drawing 100 wide. */
export const mirrored = (...parts) => parts.join("") + moved("matrix(-1 0 0 1 100 0)", ...parts);

/** Copies of a part, turned evenly about a point. */
export const around = (count, x, y, part) =>
  Array.from({ length: count }, (_, n) =>
    moved(`rotate(${(360 * n) / count} ${x} ${y})`, part),
  ).join("");

/** A drawing with the ink outline that all the pictures share. */
export const inked = (...parts) =>
  `<g stroke="${INK}" stroke-width="2.5" stroke-linejoin="round" stroke-linecap="round">${parts.join("")}</g>`;

export const eye = (x, y, r = 3) =>
  circle(x, y, r, INK, BARE) + circle(x + r / 3, y - r / 3, r / 3, WHITE, BARE);

export const smile = (x, y, size = 1) =>
  moved(
    `translate(${x} ${y}) scale(${size})`,
    eye(-9, -3),
    eye(9, -3),
    circle(-15, 5, 3.5, "#ff8f9c", `${BARE} opacity=".7"`),
    circle(15, 5, 3.5, "#ff8f9c", `${BARE} opacity=".7"`),
    line("M-6 5q6 7 12 0"),
  );

export function star(x, y, r, fill, more = "") {
  const corners = Array.from({ length: 10 }, (_, n) => {
    const reach = n % 2 ? r * 0.52 : r;
    const angle = (n * Math.PI) / 5;
    return `${(x + reach * Math.sin(angle)).toFixed(1)} ${(y - reach * Math.cos(angle)).toFixed(1)}`;
  });
  return shape(`M${corners.join("L")}z`, fill, more);
}

const drawn = new Map();

/** A new SVG element for a drawing, which is parsed only once. */
export function drawing(key, viewBox, markup) {
  if (!drawn.has(key)) {
    const template = document.createElement("template");
    template.innerHTML = `<svg viewBox="${viewBox}" aria-hidden="true">${markup()}</svg>`;
    drawn.set(key, template.content.firstChild);
  }
  return drawn.get(key).cloneNode(true);
}
