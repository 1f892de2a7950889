import { InspectorError, UsageError } from "../../errors";
import { Geometry } from "../../geometry/geometry";
import { namesLabel } from "../../protocol/labels";
import type { OpenRequest } from "./data-table";
import { type DecimalMark, plainNumber } from "./numbers";
import type { Cell } from "./text-column";

/** The words for the two axes. The rest of the two names must be alike, as in start_lon and start_lat. */
const DEGREE_WORDS = [
  ["lon", "lat"],
  ["lng", "lat"],
  ["long", "lat"],
  ["longitude", "latitude"],
  ["längengrad", "breitengrad"],
  ["laengengrad", "breitengrad"],
];
const GRID_WORDS = [
  ["x", "y"],
  ["e", "n"],
  ["east", "north"],
  ["easting", "northing"],
  ["ost", "nord"],
  ["rechtswert", "hochwert"],
  ["xcoord", "ycoord"],
  ["gkode", "gkodn"],
];

export interface CoordinatePair {
  readonly x: number;
  readonly y: number;
  /** Whether the names say longitude and latitude. */
  readonly inDegrees: boolean;
}

function wordsOf(name: string): string[] {
  return name
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);
}

/** The pairs of columns that are named like coordinates, or the one that the options name. */
export function coordinatePairs(names: readonly string[], { path, x, y }: OpenRequest): CoordinatePair[] {
  const positions = new Map(names.map((name, position) => [wordsOf(name).join(), position]));
  const found = names.flatMap((name, position) =>
    [...DEGREE_WORDS, ...GRID_WORDS].flatMap(([across, up], kind) => {
      const words = wordsOf(name);
      const partner = words.includes(across)
        ? positions.get(words.with(words.indexOf(across), up).join())
        : undefined;
      return partner === undefined
        ? []
        : [{ x: position, y: partner, inDegrees: kind < DEGREE_WORDS.length }];
    }),
  );
  if (x === undefined && y === undefined) return found;
  if (x === undefined || y === undefined) throw new UsageError("The options x and y go together.");
  const [across, up] = [x, y].map((wanted) => {
    const position = names.findIndex((name) => name.toLowerCase() === wanted.toLowerCase());
    if (position < 0)
      throw new InspectorError(`${path} has no column "${wanted}". It has ${namesLabel(names)}.`);
    return position;
  });
  return [found.find((pair) => pair.x === across && pair.y === up) ?? { x: across, y: up, inDegrees: false }];
}

/** Null where both cells are empty. Any other cell that is no number gives a malformed point, which says so. */
export function pointOf(
  cells: readonly [Cell, Cell],
  marks: readonly DecimalMark[],
  srid: number,
): Geometry | null {
  const texts = cells.map((cell, axis) =>
    typeof cell === "number" ? String(cell) : (plainNumber(cell.trim(), marks[axis]) ?? cell.trim()),
  );
  return texts.every((text) => text === "") ? null : new Geometry(`POINT (${texts.join(" ")})`, srid);
}
