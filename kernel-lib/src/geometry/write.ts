import { MEMBERS } from "./grammar";
import { startsAsHex, toHex } from "./hex";
import { readGeometry, sourceOf, type WrittenGeometry } from "./read";
import { hasCurveType, hasOrdinate, type Part, type Shape } from "./shape";
import { SRID_PREFIX } from "./wkt-reader";

export { toWkb } from "./wkb-writer";

/** One way of spelling WKT. */
interface Spelling {
  /** The positions, within a vertex, of the ordinates to write. */
  ordinates: readonly number[];
  /** What stands between a part's type and its body. */
  tag(part: Part): string;
  number(value: number): string;
}

/** ISO WKT, with the shortest digits that read back exactly. */
export function toWkt(shape: Shape): string {
  const tag = isoTag(shape);
  return spell(shape, { ordinates: allOrdinates(shape), tag: () => tag, number: String });
}

export function toEwkt(shape: Shape): string {
  return sridPrefix(shape.srid) + toWkt(shape);
}

/** What Hop's Geometry type gives when it is converted to a String. */
export function toHopText(shape: Shape): string {
  return (
    sridPrefix(shape.srid) +
    spell(shape, hasCurveType(shape.root) ? curveSpelling(shape) : jtsSpelling(shape))
  );
}

/** What the Geometry Converter writes: all digits, whether there are curves or not. */
export function toCodecText(shape: Shape): string {
  return sridPrefix(shape.srid) + spell(shape, curveSpelling(shape));
}

/** EWKT for people and for jsonl. Text keeps its own spelling, and what is malformed stays as it came. */
export function geometryText(value: WrittenGeometry | string | Uint8Array): string {
  const { source, srid } = sourceOf(value);
  const isWkt = typeof source === "string" && !startsAsHex(source);
  if (isWkt && srid <= 0) return source;
  const reading = readGeometry(value);
  if ("error" in reading) return typeof source === "string" ? source : toHex(source);
  if (!isWkt) return toEwkt(reading.shape);
  SRID_PREFIX.lastIndex = 0;
  return sridPrefix(srid) + source.replace(SRID_PREFIX, "").trimStart();
}

function spell(shape: Shape, { ordinates, tag, number }: Spelling): string {
  const stride = shape.dimensions.length;
  const named = (part: Part): string => part.type.toUpperCase() + tag(part) + body(part);

  function body(part: Part): string {
    let items: string[] = [];
    if ("parts" in part) {
      const { unnamed } = MEMBERS[part.type];
      items = part.parts.map((member) => (member.type === unnamed ? body(member) : named(member)));
    } else {
      for (let i = 0; i < part.coordinates.length; i += stride) {
        items.push(ordinates.map((ordinate) => number(part.coordinates[i + ordinate])).join(" "));
      }
    }
    return items.length === 0 ? "EMPTY" : `(${items.join(", ")})`;
  }

  return named(shape.root);
}

/** Hop spells linear geometry as JTS does: Z and M only if they have a value, and no space after their tag. */
function jtsSpelling(shape: Shape): Spelling {
  const ordinates = allOrdinates(shape).filter(
    (ordinate) =>
      ordinate < 2 || hasOrdinate(shape, shape.dimensions[ordinate], (value) => !Number.isNaN(value)),
  );
  const letters = ordinates.slice(2).map((ordinate) => shape.dimensions[ordinate]);
  return { ordinates, tag: () => ` ${letters.join("")}`, number: jtsNumber };
}

/** Anything with a curve has all its digits, and a collection leaves the tag to its members. */
function curveSpelling(shape: Shape): Spelling {
  const isUntagged = (part: Part): boolean =>
    part.type === "GeometryCollection" ||
    ("parts" in part && part.type.startsWith("Multi") && part.parts.length === 0);
  return {
    ordinates: allOrdinates(shape),
    tag: (part) => (isUntagged(part) ? " " : isoTag(shape)),
    number: withoutExponent,
  };
}

/** JTS keeps at most 16 decimals, and the sign of zero. */
function jtsNumber(value: number): string {
  if (Math.abs(value) === Infinity) return value > 0 ? "Inf" : "-Inf";
  if (Object.is(value, -0)) return "-0";
  const text = withoutExponent(value);
  return /\.\d{17}/.test(text) ? value.toFixed(16).replace(/\.?0+$/, "") : text;
}

function withoutExponent(value: number): string {
  const text = String(value);
  const scientific = /^(-?)(\d)\.?(\d*)e(.+)$/.exec(text);
  if (!scientific) return text;
  const [, sign, first, rest, exponent] = scientific;
  const power = Number(exponent);
  return sign + (power < 0 ? `0.${"0".repeat(-power - 1)}${first}${rest}` : first + rest.padEnd(power, "0"));
}

function allOrdinates(shape: Shape): number[] {
  return [0, 1, 2, 3].slice(0, shape.dimensions.length);
}

function isoTag(shape: Shape): string {
  return shape.dimensions === "XY" ? " " : ` ${shape.dimensions.slice(2)} `;
}

function sridPrefix(srid: number): string {
  return srid > 0 ? `SRID=${srid};` : "";
}
