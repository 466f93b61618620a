// Drawing on a part's plot, by pointer or keyboard. See drawing.html.
// The part's ordinary field holds the answer: drawing types into it, and whatever is typed there is drawn.
import { TOOLS, tidy, written } from "./drawing-tools.js";

const REACH = 22; // pixels within which a press takes hold of a point
const DRAG = 7; // pixels that a press may wander and still be a tap
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowDown: [1, -1], ArrowUp: [1, 1] };
const EDGES = { Home: [0, "low"], End: [0, "high"], PageDown: [1, "low"], PageUp: [1, "high"] };
const rounded = (number, step) => tidy(Math.round(number / step) * step);
const painters = []; // parts that share a plot show each other's drawings

function element(name, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.textContent = text;
  return made;
}

// Between the data's units, the SVG's and the screen's.
function geometry(svg, { axes, window: [left, bottom, right, top], frame: [, , width, height] }) {
  const place = ([x, y]) => [((x - left) / (right - left)) * width, (-(y - bottom) / (top - bottom)) * height];
  const apart = (one, other) => Math.hypot(...place(one).map((each, axis) => each - place(other)[axis]));
  return {
    place,
    clamp: (at) => at.map((each, axis) => Math.min(Math.max(each, axes[axis].low), axes[axis].high)),
    nearest: (points, at) => points.reduce((best, each, index) => (best < 0 || apart(each, at) < apart(points[best], at) ? index : best), -1),
    isInReach: (point, at) => apart(point, at) * svg.getScreenCTM().a <= REACH,
    under({ clientX, clientY }) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
      return [left + (x / width) * (right - left), bottom - (y / height) * (top - bottom)];
    },
  };
}

function penFor({ axes, place, clamp }, ink, shading) {
  const isOnPlot = (at) => clamp(at).every((each, axis) => each === at[axis]);
  const segment = (one, other, style = "") => ink.append(element("path", { d: `M${place(clamp(one))}L${place(clamp(other))}`, class: `ink ${style}` }));
  return {
    segment,
    circle: (at, r, style = "") => isOnPlot(at) && ink.append(element("circle", { cx: place(at)[0], cy: place(at)[1], r, class: `ink ${style}` })),
    name: (at, text) => ink.append(element("text", { x: place(at)[0], y: place(at)[1] + 10, class: "name" }, text)),
    shade(x, y, series) {
      const [[left, bottom], [right, top]] = [place([x[0], y[0]]), place([x[1], y[1]])];
      shading.append(element("rect", { x: left, y: top, width: right - left, height: bottom - top, class: `shade-${series % 6}` }));
    },
    line(one, other) {
      let [first, last] = [-Infinity, Infinity];
      axes.forEach(({ low, high }, axis) => {
        const run = other[axis] - one[axis];
        if (run === 0 && (one[axis] < low || one[axis] > high)) last = -Infinity;
        if (run === 0) return;
        const crossings = [low, high].map((edge) => (edge - one[axis]) / run);
        [first, last] = [Math.max(first, Math.min(...crossings)), Math.min(last, Math.max(...crossings))];
      });
      if (first < last) segment(...[first, last].map((share) => one.map((each, axis) => each + share * (other[axis] - each))));
    },
  };
}

function setUp(root) {
  const find = (selector) => root.querySelector(selector);
  const [svg, field] = [find("svg"), root.closest("[data-part]")];
  const [input, reading] = [field.querySelector(".typed"), field.querySelector(".reading")];
  const settings = JSON.parse(root.dataset.tool);
  const label = () => (find(".labels [aria-pressed=true]")?.textContent ?? find(".labels input").value).trim();
  const board = { ...settings, ...geometry(svg, settings), label };
  const tool = TOOLS[settings.name](board);
  const plot = svg.querySelector("[aria-hidden]").innerHTML;
  const scope = field.closest(".problem") ?? input.form;
  const history = [];
  let drawing = tool.empty;
  let cursor = tool.stops?.[0] ?? board.axes.map(({ low, high, grid }) => (low < 0 && high > 0 ? 0 : rounded((low + high) / 2, grid)));
  let isWriting = false;

  const sharing = () => painters.filter((each) => each.scope === scope && each.plot === plot);
  function paint(shown = drawing) {
    const [own, faint] = [find(".own"), element("g", { class: "faint" })];
    own.replaceChildren(faint);
    find(".shading").replaceChildren();
    for (const other of sharing()) if (other.root !== root) other.trace(penFor(board, faint, faint));
    tool.paint(shown, penFor(board, own, find(".shading")));
    const [x, y] = board.place(cursor);
    own.append(element("path", { class: "cursor", d: `M${x - 11} ${y}h8m6 0h8M${x} ${y - 11}v8m0 6v8` }));
  }
  painters.push({ root, scope, plot, paint, trace: (pen) => tool.paint(drawing, pen) });

  function show(next) {
    drawing = next;
    for (const each of sharing()) each.paint();
    reading.classList.toggle("echo", readAs() === input.value.trim());
  }

  // Only the server reads every spelling of an answer, and it says what it read in the one that the tools know.
  const readAs = () => (reading.classList.contains("unread") ? "" : reading.textContent.replace(/^Read as /, ""));
  function followField({ isRead }) {
    const text = input.value.trim();
    if (text === tool.write(drawing)) return show(drawing);
    show((text && (tool.read(text) ?? (isRead && readAs() && tool.read(readAs())))) || tool.empty);
  }
  input.addEventListener("input", () => isWriting || followField({ isRead: false }));
  new MutationObserver(() => followField({ isRead: true })).observe(reading, { childList: true });
  followField({ isRead: true });
  if (input.matches(":disabled, [readonly]")) return;

  function say(words, isUrgent = false) {
    find(".news").textContent = words;
    find(".news").classList.toggle("urgent", isUrgent);
  }

  function write(next, text) {
    if (text !== input.value) {
      input.value = text;
      reading.textContent = "";
      isWriting = true;
      input.dispatchEvent(new Event("input", { bubbles: true }));
      isWriting = false;
    }
    show(next);
  }

  function change([next, words, isUrgent]) {
    if (JSON.stringify(next) !== JSON.stringify(drawing) || (next === tool.empty && input.value)) {
      history.push([drawing, input.value]);
      write(next, tool.write(next));
    } else paint();
    say(words, isUrgent);
  }

  function undo() {
    say(history.length ? "Undone." : "There is nothing to undo.");
    if (history.length) write(...history.pop());
  }

  // A point goes to a crossing of the grid if it is near one. An edge goes to another edge, or else to half a square.
  function snapped(at) {
    if (tool.stops) return at;
    const clamped = board.clamp(at);
    const toGrid = (share) => clamped.map((each, axis) => rounded(each, board.axes[axis].grid * share));
    const isNear = (to, axis, share) => Math.abs(to - clamped[axis]) <= board.axes[axis].grid * share;
    if (tool.fine) return board.clamp(toGrid(1).every((to, axis) => isNear(to, axis, 0.15)) ? toGrid(1) : toGrid(0.1));
    return board.clamp(toGrid(0.5).map((each, axis) => tool.edges(drawing, axis).find((edge) => isNear(edge, axis, 0.45)) ?? each));
  }

  let press = null;
  const dragged = (event) => {
    press.isDrag ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG;
    return press.isDrag && tool.drag ? tool.drag(drawing, press.at, snapped(board.under(event))) : null;
  };
  svg.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    press = { x: event.clientX, y: event.clientY, at: snapped(board.under(event)) };
    svg.setPointerCapture(event.pointerId);
    svg.classList.remove("keyed");
  });
  svg.addEventListener("pointermove", (event) => {
    if (!event.isPrimary) return;
    if (!tool.stops) find(".place").value = written(snapped(board.under(event)));
    const preview = press && dragged(event);
    if (preview) paint(preview[0]);
  });
  svg.addEventListener("pointerup", (event) => {
    if (!press || !event.isPrimary) return;
    const outcome = dragged(event) ?? (press.isDrag ? null : tool.press(drawing, press.at));
    press = null;
    if (outcome) change(outcome);
  });
  svg.addEventListener("pointercancel", () => {
    press = null;
    paint();
  });
  svg.addEventListener("pointerleave", () => (find(".place").value = ""));

  function moveCursor(key, isFine) {
    if (tool.stops) {
      const next = key in ARROWS ? tool.stops.indexOf(cursor) + ARROWS[key][1] : EDGES[key][1] === "low" ? 0 : -1;
      cursor = tool.stops.at(next % tool.stops.length);
    } else {
      const [axis, way] = ARROWS[key] ?? EDGES[key];
      const step = board.axes[axis].grid * (isFine ? 0.1 : 0.5);
      const next = () => tidy((way > 0 ? Math.floor(cursor[axis] / step + 1e-6) + 1 : Math.ceil(cursor[axis] / step - 1e-6) - 1) * step);
      cursor = board.clamp(cursor.with(axis, key in ARROWS ? next() : board.axes[axis][way]));
    }
    find(".place").value = written(cursor);
    say(tool.describe?.(drawing, cursor) ?? written(cursor));
    paint();
  }
  svg.addEventListener("keydown", (event) => {
    const { key } = event;
    if ((event.ctrlKey || event.metaKey) && key === "z") undo();
    else if (event.ctrlKey || event.metaKey || event.altKey) return;
    else if (key in ARROWS || key in EDGES) moveCursor(key, event.shiftKey);
    else if (key === "Enter" || key === " ") change(tool.press(drawing, cursor));
    else if (key === "Delete" || key === "Backspace") change(tool.remove(drawing, cursor));
    else return;
    svg.classList.add("keyed");
    event.preventDefault();
    event.stopPropagation(); // elsewhere in a field, Enter checks the answer
  });

  find(".undo").addEventListener("click", undo);
  find(".clear").addEventListener("click", () => change([tool.empty, "Cleared."]));
  // The page's own handlers take Enter and input anywhere in a field to be about its answer.
  find(".tools").addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    event.preventDefault();
    svg.focus();
  });
  for (const button of root.querySelectorAll(".labels button")) {
    button.addEventListener("click", () => {
      for (const each of button.parentElement.children) each.ariaPressed = each === button;
    });
  }

  const moving = tool.stops ? "The arrow keys go from point to point." : "The arrow keys move the cursor, finely with Shift; Home, End, Page Up and Page Down go to the edges.";
  find(".by-pointer").textContent = `${tool.guide} What you draw is typed in for you.`;
  find(".by-key").textContent = `${moving} ${tool.keys}, and Delete removes.`;
  find(".tools").hidden = find(".guide").hidden = false;
  svg.classList.toggle("scrolls", !tool.drag);
  svg.tabIndex = 0;
  svg.setAttribute("role", "application");
  svg.setAttribute("aria-roledescription", "drawing area");
  svg.setAttribute("aria-description", `${tool.guide} ${find(".by-key").textContent}`);
}

document.querySelectorAll(".board[data-tool]").forEach(setUp);
