// FlatGeobuf 3: where each member lies in its FlatBuffers table.

export const MAGIC = Buffer.from([0x66, 0x67, 0x62, 3, 0x66, 0x67, 0x62, 0]);

export const HEADER = {
  name: 0,
  envelope: 1,
  type: 2,
  hasZ: 3,
  hasM: 4,
  columns: 7,
  count: 8,
  nodeSize: 9,
  crs: 10,
} as const;
export const COLUMN = { name: 0, type: 1 } as const;
export const CRS = { organization: 0, code: 1, wkt: 4 } as const;
export const FEATURE = { geometry: 0, properties: 1, columns: 2 } as const;
export const GEOMETRY = { ends: 0, xy: 1, z: 2, m: 3, type: 6, parts: 7 } as const;

/** In the order of their codes. */
export const COLUMN_TYPES = [
  "Byte",
  "UByte",
  "Bool",
  "Short",
  "UShort",
  "Int",
  "UInt",
  "Long",
  "ULong",
  "Float",
  "Double",
  "String",
  "Json",
  "DateTime",
  "Binary",
] as const;
export type ColumnType = (typeof COLUMN_TYPES)[number];

export const NODE_SIZE = 16;
/** An extent and an offset. */
export const NODE_BYTES = 40;

/** How many nodes each level of the packed R-tree has, from the leaves to the root. */
export function levelSizes(count: number, nodeSize: number): number[] {
  const sizes = [count];
  do sizes.push(Math.ceil(sizes[sizes.length - 1] / nodeSize));
  while (sizes[sizes.length - 1] > 1);
  return sizes;
}
