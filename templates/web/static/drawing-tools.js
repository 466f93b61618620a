// The tools that draw on a plot. Each keeps a drawing as plain data, and never changes one in place.
//
//   read(text)              the drawing that the text stands for, or null unless it is spelt as `write` spells it
//   write(drawing)          its typed form
//   press(drawing, at)      a tap, or Enter: the new drawing, and what to announce
//   drag(drawing, from, to) the same for a drag, from the drawing as it was when the drag began
//   remove(drawing, at)     the same for Delete
//   paint(drawing, pen)     draws it
const NUMBER = String.raw`-?\d+(?:\.\d+)?(?:e-?\d+)?`;
const POINT = String.raw`\((${NUMBER}), (${NUMBER})\)`;
export const tidy = (number) => Number(number.toPrecision(10));
export const written = ([x, y]) => `(${tidy(x)}, ${tidy(y)})`;
const pointsIn = (text) => [...text.matchAll(new RegExp(POINT, "g"))].map(([, x, y]) => [Number(x), Number(y)]);
const same = (one, other) => one[0] === other[0] && one[1] === other[1];
const pairs = (list) => list.slice(1).map((each, at) => [list[at], each]);

// Points that can be added up to a limit, and then moved.
function handles(board, most, added) {
  const moved = (points, index, to) => points.with(index, to);
  const isDouble = (points, at) => points.some((each, index) => same(each, at) && index === points.length - 1 && points.length % 2);
  return {
    fine: true,
    press(points, at) {
      if (isDouble(points, at)) return [points, "There is a point here already."];
      if (points.length < most) return [[...points, at], `Point at ${written(at)}. ${added(points.length + 1)}`];
      return [moved(points, board.nearest(points, at), at), `Moved the nearest point to ${written(at)}.`];
    },
    drag(points, from, to) {
      const index = board.nearest(points, from);
      if (points.length < most && !(index >= 0 && board.isInReach(points[index], from))) return this.start(points, from, to);
      return [moved(points, index, to), `Moved a point to ${written(to)}.`];
    },
    start(points, from, to) {
      return this.press(points, to);
    },
  };
}

function lines(board) {
  const complete = (points) => pairs(points).filter((pair, index) => index % 2 === 0 && !same(...pair));
  const through = new RegExp(`^(?:[^;]*=[^;]*, (?=through|off))?(?:through ${POINT} and ${POINT}|off the plot)$`);
  const several = board.count > 1;
  return {
    ...handles(board, 2 * board.count, (count) => (count % 2 ? "Now mark a second point on the line." : "The line is drawn.")),
    guide: `Drag along ${several ? "each" : "the"} line, or mark two points on it, far apart. Drag a point to adjust it.`,
    keys: "Enter marks a point, or moves the nearest one",
    empty: [],
    read: (text) => (text.split("; ").every((each) => through.test(each)) ? pointsIn(text) : null),
    write: (points) => complete(points).map(([one, other]) => `through ${written(one)} and ${written(other)}`).join("; "),
    start(points, from, to) {
      return this.press(points.length % 2 ? points : [...points, from], to);
    },
    remove(points, at) {
      const index = board.nearest(points, at);
      if (index < 0) return [points, "There is nothing to remove."];
      // The other point of its line waits for a new partner, in place of any that was waiting.
      const others = points.filter((_, each) => each >> 1 !== index >> 1);
      const partner = points[index ^ 1];
      return [partner ? [...others.slice(0, others.length & ~1), partner] : others, `Removed the point at ${written(points[index])}.`];
    },
    paint(points, pen) {
      for (const [one, other] of complete(points)) pen.line(one, other);
      for (const point of points) pen.circle(point, 3, "handle");
    },
  };
}

function placed(board) {
  return {
    ...handles(board, board.count, (count) => `${count} of ${board.count} placed.`),
    guide: board.count > 1 ? `Mark ${board.count} points. Drag a point to move it.` : "Mark the point. Drag it to move it.",
    keys: "Enter marks a point, or moves the nearest one",
    empty: [],
    read: (text) => (new RegExp(`^${POINT}(?:, ${POINT})*$`).test(text) ? pointsIn(text) : null),
    write: (points) => points.map(written).join(", "),
    remove(points, at) {
      const index = board.nearest(points, at);
      return index < 0 ? [points, "There is nothing to remove."] : [points.toSpliced(index, 1), `Removed the point at ${written(points[index])}.`];
    },
    paint(points, pen) {
      for (const point of points) pen.circle(point, 3.5, "handle");
    },
  };
}

function circled(board) {
  const rowsAt = (at) => {
    const point = board.among[board.nearest(board.among, at)];
    return board.among.flatMap((each, index) => (same(each, point) ? [index + 1] : []));
  };
  const describe = (rows, at) => `Point ${rowsAt(at).join(" and ")} at ${written(board.among[rowsAt(at)[0] - 1])}, ${rows.includes(rowsAt(at)[0]) ? "" : "not "}circled.`;
  const told = (rows, at) => [rows, describe(rows, at)];
  const without = (rows, at) => rows.filter((row) => !rowsAt(at).includes(row));
  return {
    guide: "Tap or click a point to circle it, and again to remove the circle.",
    keys: "Enter circles the point",
    empty: [],
    stops: board.among.toSorted((one, other) => one[0] - other[0] || one[1] - other[1]),
    describe,
    read(text) {
      const rows = /^\{(\d+(, \d+)*)?\}$/.test(text) && (text.match(/\d+/g) ?? []).map(Number);
      return rows && rows.every((row) => board.among[row - 1]) ? rows : null;
    },
    write: (rows) => (rows.length ? `{${rows.toSorted((a, b) => a - b).join(", ")}}` : ""),
    press(rows, at) {
      if (!board.isInReach(board.among[rowsAt(at)[0] - 1], at)) return [rows, "There is no point here."];
      return told(rows.includes(rowsAt(at)[0]) ? without(rows, at) : [...rows, ...rowsAt(at)], at);
    },
    remove: (rows, at) => told(without(rows, at), at),
    paint(rows, pen) {
      for (const row of rows) pen.circle(board.among[row - 1], 5.8);
    },
  };
}

// Boxes with a value each, as in core/kinds/drawn/cases.py. The first that holds a place gives its value, so a new box
// goes in front. `from` is a first corner that waits for its second.
function boxes(board, dimensions, { valueAt, named, inOrder }) {
  const names = board.variables.slice(0, dimensions);
  const test = new RegExp(`^(?:(${NUMBER}) < )?(\\S+) (<=|>) (${NUMBER})$`);
  const holds = ({ spans }, at) => spans.every(([low, high], axis) => low <= at[axis] && at[axis] <= high);
  const open = (low, high, axis) => [low <= board.axes[axis].low ? -Infinity : low, high >= board.axes[axis].high ? Infinity : high];
  const cuts = (cases, axis) => {
    const { low, high } = board.axes[axis];
    const inside = cases.flatMap(({ spans }) => spans[axis] ?? []).filter((cut) => low < cut && cut < high);
    return [...new Set([low, high, ...inside])].sort((a, b) => a - b);
  };
  const cells = (cases) => pairs(cuts(cases, 0)).map((x) => pairs(cuts(cases, 1)).map((y) => (
    { x, y, box: cases.find((each) => holds(each, [(x[0] + x[1]) / 2, (y[0] + y[1]) / 2])) })));
  const condition = ([low, high], axis) => {
    if (high < Infinity) return `${low > -Infinity ? `${tidy(low)} < ` : ""}${names[axis]} <= ${tidy(high)}`;
    return low > -Infinity ? `${names[axis]} > ${tidy(low)}` : "";
  };
  const where = ({ spans }) => spans.map(condition).filter(Boolean).join(" and ");

  function readCase(text) {
    const [, value, conditions] = text.match(/^(.+?) (?:if (.+)|otherwise)$/) ?? [];
    const spans = names.map(() => [-Infinity, Infinity]);
    for (const each of conditions?.split(" and ") ?? []) {
      const [, low, name, sign, bound] = each.match(test) ?? [];
      const span = spans[names.indexOf(name)];
      if (!span || span.some(Number.isFinite) || (low && sign === ">")) return null;
      span[sign === ">" ? 0 : 1] = Number(bound);
      if (low) span[0] = Number(low);
    }
    return value && { value, spans };
  }

  return {
    empty: { cases: [] },
    cells,
    edges: ({ cases }, axis) => (axis < dimensions ? cuts(cases, axis) : []),
    read(text) {
      const cases = text.split(/;\s*|\n/).map(readCase);
      return cases.every((each) => each && this.isValue(each.value)) ? { cases } : null;
    },
    write: ({ cases }) => cases.map((each) => `${each.value} ${where(each) ? `if ${where(each)}` : "otherwise"}`).join("; "),
    press(drawing, at) {
      if (drawing.from) return this.drag(drawing, drawing.from, at);
      return [{ ...drawing, from: at }, `Started at ${written(at)}. Now mark ${dimensions > 1 ? "the opposite corner" : "where the step ends"}.`];
    },
    drag({ cases }, from, to) {
      const value = valueAt(from);
      if (!value) return [{ cases }, "Type the region's value first, in the box under the plot.", true];
      if (names.some((_, axis) => from[axis] === to[axis])) return [{ cases }, "That has no width, so nothing was drawn."];
      const box = { value, spans: names.map((_, axis) => open(Math.min(from[axis], to[axis]), Math.max(from[axis], to[axis]), axis)) };
      const showing = new Set(cells([box, ...cases]).flat().map((cell) => cell.box));
      return [{ cases: inOrder([box, ...cases].filter((each) => showing.has(each))) }, `Drew ${named} ${value} ${where(box) ? `where ${where(box)}` : "everywhere"}.`];
    },
    remove({ cases, from }, at) {
      if (from) return [{ cases }, "Cancelled."];
      const box = cases.find((each) => holds(each, at));
      return [{ cases: cases.filter((each) => each !== box) }, box ? `Removed ${named} ${box.value}.` : "There is nothing to remove here."];
    },
  };
}

function steps(board) {
  // From left to right, with no overlaps, which is how a person would list them.
  function inOrder(cases) {
    const pieces = [];
    for (const [{ x, box }] of tool.cells(cases)) {
      const [low, high] = [x[0] > board.axes[0].low ? x[0] : -Infinity, x[1] < board.axes[0].high ? x[1] : Infinity];
      const last = pieces.at(-1);
      if (box && last?.value === box.value && last.spans[0][1] === low) last.spans[0][1] = high;
      else if (box) pieces.push({ value: box.value, spans: [[low, high]] });
    }
    return pieces;
  }
  const tool = {
    ...boxes(board, 1, { valueAt: (from) => String(tidy(from[1])), named: "a step at height", inOrder }),
    guide: "Drag along each step, or mark its two ends. A new step replaces what it overlaps.",
    keys: "Enter marks each end of a step",
    isValue: (value) => new RegExp(`^${NUMBER}$`).test(value),
    paint({ cases, from }, pen) {
      const cells = tool.cells(cases).flat();
      cells.forEach(({ x, box }, index) => {
        const next = cells[index + 1]?.box;
        if (box) pen.segment([x[0], Number(box.value)], [x[1], Number(box.value)]);
        if (box && next) pen.segment([x[1], Number(box.value)], [x[1], Number(next.value)], "riser");
      });
      if (from) pen.circle(from, 3, "handle");
    },
  };
  return tool;
}

function regions(board) {
  const width = ({ x }) => x[1] - x[0];
  return {
    ...boxes(board, 2, { valueAt: board.label, named: "a region labelled", inOrder: (cases) => cases }),
    guide: `${board.classes ? "Choose a class" : "Type a value"}, then drag out its rectangle, or mark two opposite corners. A new rectangle covers what is under it.`,
    keys: "Enter marks each corner",
    isValue: (value) => (board.classes ? board.classes.includes(value) : new RegExp(`^${NUMBER}$`).test(value)),
    paint({ cases, from }, pen) {
      const columns = this.cells(cases);
      const values = board.classes ?? [...new Set(cases.map((each) => each.value))].reverse();
      columns.forEach((column, i) => column.forEach(({ x, y, box }, j) => {
        if (box) pen.shade(x, y, values.indexOf(box.value));
        const differs = (other) => other && other.box?.value !== box?.value;
        if (differs(columns[i + 1]?.[j])) pen.segment([x[1], y[0]], [x[1], y[1]]);
        if (differs(column[j + 1])) pen.segment([x[0], y[1]], [x[1], y[1]]);
      }));
      for (const each of cases) {
        const [cell] = columns.flat().filter(({ box }) => box === each).sort((a, b) => b.y[1] - a.y[1] || width(b) - width(a));
        if (cell) pen.name([(cell.x[0] + cell.x[1]) / 2, cell.y[1]], each.value);
      }
      if (from) pen.circle(from, 3, "handle");
    },
  };
}

export const TOOLS = { lines, placed, circled, steps, regions };
