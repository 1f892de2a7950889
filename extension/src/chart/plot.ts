import * as Plot from "@observablehq/plot";
import { type Group, groupingLabel } from "../../../kernel-lib/src/protocol/chart";
import type { Grouping } from "../../../kernel-lib/src/protocol/view";
import { shorten } from "../../../kernel-lib/src/values/cell-text";
import { type Field, isNumericType, isTemporal } from "../../../kernel-lib/src/values/field";

const BAR_HEIGHT = 18;
const CHARACTER_WIDTH = 6.2;

export interface Drawing {
  readonly grouping: Grouping;
  readonly groups: readonly Group[];
  readonly fields: readonly Field[];
  readonly colour: string;
  readonly width: number;
  readonly height: number;
  /** In words. */
  describe(group: Group): string;
  /** While one group is picked, the others fade. */
  readonly picked?: Group;
  onPick?(group: Group): void;
}

export function plot({
  grouping,
  groups,
  fields,
  colour,
  width,
  height,
  describe,
  picked,
  onPick,
}: Drawing): SVGElement {
  const { kind, by, sum } = grouping;
  const size = (group: Group): number => (sum === undefined ? group.count : Number(group.sum ?? NaN));
  const measure = {
    label: sum === undefined ? "rows" : `sum of ${fields[sum].name}`,
    grid: true,
    tickFormat: (value: number) =>
      value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 4 }),
  };
  const axis = (index: number): Plot.ScaleOptions => {
    const { name, type } = fields[by[index]];
    // A time's place is what the layer's clocks show.
    return isTemporal(type) ? { label: name, type: "utc" } : { label: name, tickFormat: "~f" };
  };
  const pickable = (data: readonly Group[]): Plot.MarkOptions => ({
    fill: colour,
    title: describe,
    opacity: { value: (group: Group) => (picked && group !== picked ? 0.3 : 1), scale: null },
    className: "hop-Chart-marks",
    render(index, ...rest) {
      const [scales, values, dimensions, context, next] = rest;
      const marks = next?.(index, scales, values, dimensions, context) ?? null;
      index.forEach((datum, place) =>
        marks?.children[place].addEventListener("click", () => onPick?.(data[datum])),
      );
      return marks;
    },
  });
  const common = {
    width,
    height,
    marginLeft: 56,
    marginRight: 16,
    marginTop: 22,
    marginBottom: 34,
    style: { background: "none" },
  };
  const ticks = Math.max(2, width / 110);
  let options: Plot.PlotOptions;
  if (kind === "bar") {
    const { type } = fields[by[0]];
    const bars =
      isTemporal(type) || isNumericType(type)
        ? groups
        : groups.toSorted((a, b) => (size(b) || 0) - (size(a) || 0));
    const labels = bars.map(({ labels: [label] }) =>
      shorten(
        (label ?? "null").replaceAll(" 00:00:00", "") || "“”",
        Math.floor((0.45 * width) / CHARACTER_WIDTH),
      ),
    );
    options = {
      ...common,
      height: bars.length * BAR_HEIGHT + 44,
      marginLeft: 12 + CHARACTER_WIDTH * Math.max(0, ...labels.map(({ length }) => length)),
      marginTop: 34,
      marginBottom: 10,
      x: { ...measure, axis: "top", ticks },
      y: {
        type: "band",
        label: null,
        domain: [...bars.keys()],
        tickSize: 0,
        tickFormat: (index: number) => labels[index],
      },
      marks: [Plot.barX(bars, { ...pickable(bars), x: size, y: Plot.indexOf }), Plot.ruleX([0])],
    };
  } else {
    const placed = groups.filter(({ places }) => !places.includes(null));
    const x = ({ places }: Group): number | null => places[0];
    const y = kind === "line" ? size : ({ places }: Group): number | null => places[1];
    const r =
      kind === "line" ? (placed.length > 100 ? 2 : 3.5) : (group: Group): number => Math.abs(size(group));
    options = {
      ...common,
      x: { ...axis(0), ticks },
      y: kind === "line" ? { ...measure, zero: true } : { ...axis(1), grid: true },
      r: { range: [1.5, placed.every((group) => size(group) === 1) ? 2.5 : 7] },
      marks: [
        kind === "line" ? Plot.lineY(placed, { x, y, stroke: colour }) : null,
        Plot.dot(placed, { ...pickable(placed), x, y, r, stroke: "transparent", strokeWidth: 4 }),
      ],
    };
  }
  const svg = Plot.plot({ ...options, ariaLabel: groupingLabel(grouping, fields) }) as SVGElement;
  svg.setAttribute("role", "img");
  // A group may have no label without a role.
  for (const part of svg.querySelectorAll("g[aria-label]")) part.removeAttribute("aria-label");
  return svg;
}

/** As an image of its own, for a notebook to save. */
export function picture(drawing: Omit<Drawing, "width" | "height">): string {
  const svg = plot({ ...drawing, width: 720, height: 360 });
  Object.assign(svg.style, { color: "#222", background: "#fff" });
  return new XMLSerializer().serializeToString(svg);
}
