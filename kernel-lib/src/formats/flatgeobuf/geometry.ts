import type { Builder } from "flatbuffers";
import { InspectorError } from "../../errors";
import { isVertexType, LIMITS, PART_TYPES, type PartType } from "../../geometry/grammar";
import {
  type Dimensions,
  type Part,
  type Shape,
  type VertexPart,
  visitVertexParts,
} from "../../geometry/shape";
import { GEOMETRY } from "./schema";
import type { Table } from "./table";

/** The collections whose vertices lie in one list. The others have a table for each member. */
const FLAT_TYPES: readonly PartType[] = ["Polygon", "MultiLineString", "MultiPoint"];

/** As in WKB; 0 is a mix. */
export function typeCode(type: PartType | "Geometry"): number {
  return PART_TYPES.indexOf(type as PartType) + 1;
}

/** `budget` is the record's size: tables can share their members, and so describe far more than they hold. */
export function decodeGeometry(
  root: Table,
  layerType: number,
  layerDimensions: Dimensions,
  budget: number,
): Omit<Shape, "srid"> {
  const extras = [...layerDimensions.slice(2)].map((letter) => (letter === "Z" ? GEOMETRY.z : GEOMETRY.m));

  function partOf(table: Table, code: number, depth: number): Part {
    const type = PART_TYPES[code - 1] as PartType | undefined;
    if (!type) throw new InspectorError(`The geometry type ${code} is not supported.`);
    if (depth > LIMITS.depth)
      throw new InspectorError(`The geometry is nested deeper than the limit of ${LIMITS.depth} levels.`);
    const xy = table.vector(GEOMETRY.xy, 8);
    budget -= 4 + xy.length;
    if (budget < 0) throw new RangeError("The geometry is larger than its record.");
    if (!isVertexType(type) && !FLAT_TYPES.includes(type)) {
      const codeOf = (member: Table): number =>
        type === "MultiPolygon" ? typeCode("Polygon") : member.number(GEOMETRY.type, 1);
      return {
        type,
        parts: table.tables(GEOMETRY.parts).map((member) => partOf(member, codeOf(member), depth + 1)),
      };
    }

    const count = xy.length >> 4;
    const others = extras.map((member) => table.vector(member, 8));
    const vertices = (type: VertexPart["type"], from: number, to: number): Part => {
      if (from > to) throw new RangeError("The parts are not in order.");
      const coordinates: number[] = [];
      for (let i = from; i < to; i++) {
        coordinates.push(xy.readDoubleLE(16 * i), xy.readDoubleLE(16 * i + 8));
        for (const values of others) coordinates.push(values.length > 0 ? values.readDoubleLE(8 * i) : NaN);
      }
      return { type, coordinates };
    };
    if (isVertexType(type)) return vertices(type, 0, type === "Point" ? Math.min(count, 1) : count);
    if (type === "MultiPoint")
      return { type, parts: Array.from({ length: count }, (_, i) => vertices("Point", i, i + 1)) };
    const stored = table.vector(GEOMETRY.ends, 4);
    budget -= stored.length;
    const ends = Array.from({ length: stored.length / 4 }, (_, i) => stored.readUInt32LE(4 * i));
    if (ends.length === 0 && count > 0) ends.push(count);
    return { type, parts: ends.map((end, i) => vertices("LineString", ends[i - 1] ?? 0, end)) };
  }

  return { dimensions: layerDimensions, root: partOf(root, layerType || root.number(GEOMETRY.type, 1), 1) };
}

export function doubleVector(builder: Builder, values: readonly number[]): number {
  builder.startVector(8, values.length, 8);
  for (let i = values.length - 1; i >= 0; i--) builder.addFloat64(values[i]);
  return builder.endVector();
}

export function tableVector(builder: Builder, tables: readonly number[]): number {
  builder.startVector(4, tables.length, 4);
  for (let i = tables.length - 1; i >= 0; i--) builder.addOffset(tables[i]);
  return builder.endVector();
}

export function encodeGeometry(builder: Builder, part: Part, dimensions: Dimensions): number {
  const members = new Map<number, number>();
  if ("parts" in part && !FLAT_TYPES.includes(part.type)) {
    const parts = part.parts.map((member) => encodeGeometry(builder, member, dimensions));
    members.set(GEOMETRY.parts, tableVector(builder, parts));
  } else {
    const stride = dimensions.length;
    const [xy, z, m, ends]: number[][] = [[], [], [], []];
    const lists = [...dimensions].map((letter) => (letter === "Z" ? z : letter === "M" ? m : xy));
    visitVertexParts(part, ({ coordinates }) => {
      coordinates.forEach((value, i) => lists[i % stride].push(value));
      if (coordinates.length > 0) ends.push(xy.length / 2);
    });
    members.set(GEOMETRY.xy, doubleVector(builder, xy));
    if (z.length > 0) members.set(GEOMETRY.z, doubleVector(builder, z));
    if (m.length > 0) members.set(GEOMETRY.m, doubleVector(builder, m));
    if (ends.length > 1 && part.type !== "MultiPoint") {
      builder.startVector(4, ends.length, 4);
      for (const end of ends.reverse()) builder.addInt32(end);
      members.set(GEOMETRY.ends, builder.endVector());
    }
  }
  builder.startObject(GEOMETRY.parts + 1);
  for (const [member, offset] of members) builder.addFieldOffset(member, offset, 0);
  builder.addFieldInt8(GEOMETRY.type, typeCode(part.type), 0);
  return builder.endObject();
}
