import { readSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { Builder } from "flatbuffers";
import { InspectorError } from "../../errors";
import { crsWkt } from "../../geometry/crs-registry";
import { type Extent, extentOf, extentOrNull, growExtent, noExtent } from "../../geometry/shape";
import { createWriteStream, type FileHandle, open, remove } from "../../system/disk";
import { BigDecimal } from "../../values/big-decimal";
import type { ValueType } from "../../values/field";
import { portableText } from "../../values/json-row";
import type { Value } from "../../values/value";
import type { Feature, FeatureLayer } from "../features/feature-layer";
import { withDimensions } from "../features/reshape";
import { doubleVector, encodeGeometry, tableVector, typeCode } from "./geometry";
import { hilbertOrder, packedTree } from "./packed-tree";
import { COLUMN, COLUMN_TYPES, type ColumnType, CRS, FEATURE, HEADER, MAGIC, NODE_SIZE } from "./schema";

const BLOCK_BYTES = 1024 * 1024;

const TYPES: Partial<Record<ValueType, ColumnType>> = {
  Integer: "Long",
  Number: "Double",
  BigNumber: "Double",
  Boolean: "Bool",
  Date: "DateTime",
  Timestamp: "DateTime",
  Binary: "Binary",
  JSON: "Json",
};

/** EMPTY is written as null. An index reorders the features, and needs a position for each. */
export async function writeFlatGeobuf(path: string, layer: FeatureLayer, isIndexed: boolean): Promise<void> {
  // The header comes first, and holds the count and the extent.
  const spillPath = `${path}.features`;
  const spill = await open(spillPath, "wx+");
  try {
    const builder = new Builder();
    const extent = noExtent();
    const [boxes, starts]: number[][] = [[], [0]];
    let count = 0;
    for await (const features of layer.features) {
      const records = features.map((feature) => {
        const box = feature.shape && extentOf(feature.shape);
        const record = encodeFeature(builder, layer, box ? feature : { ...feature, shape: null });
        if (box) growExtent(extent, box, 2);
        if (isIndexed) {
          if (!box) throw new InspectorError("A FlatGeobuf index cannot hold a null or empty geometry.");
          boxes.push(...box);
          starts.push(starts[count] + record.length);
        }
        count++;
        return record;
      });
      await spill.appendFile(Buffer.concat(records));
    }

    const hasIndex = isIndexed && count > 0;
    async function* blocks(): AsyncGenerator<Buffer> {
      yield Buffer.concat([MAGIC, encodeHeader(builder, layer, count, extentOrNull(extent), hasIndex)]);
      if (!hasIndex) return yield* spill.createReadStream({ start: 0, autoClose: false });
      const order = hilbertOrder(boxes, extent);
      yield packedTree(boxes, order, (feature) => starts[feature + 1] - starts[feature]);
      yield* reordered(spill, starts, order);
    }
    await pipeline(blocks, createWriteStream(path));
  } finally {
    await spill.close();
    await remove(spillPath);
  }
}

function* reordered(spill: FileHandle, starts: readonly number[], order: Uint32Array): Generator<Buffer> {
  let [records, bytes]: [Buffer[], number] = [[], 0];
  for (const feature of order) {
    const record = Buffer.allocUnsafe(starts[feature + 1] - starts[feature]);
    bytes += readSync(spill.fd, record, 0, record.length, starts[feature]);
    records.push(record);
    if (bytes < BLOCK_BYTES) continue;
    yield Buffer.concat(records);
    [records, bytes] = [[], 0];
  }
  yield Buffer.concat(records);
}

function finished(builder: Builder): Buffer {
  builder.finishSizePrefixed(builder.endObject());
  const bytes = Buffer.from(builder.asUint8Array());
  builder.clear();
  return bytes;
}

function encodeHeader(
  builder: Builder,
  layer: FeatureLayer,
  count: number,
  extent: Extent | null,
  hasIndex: boolean,
): Buffer {
  const columns = layer.attributes.map(({ name, type }) => {
    const text = builder.createString(name);
    builder.startObject(COLUMN.type + 1);
    builder.addFieldOffset(COLUMN.name, text, 0);
    builder.addFieldInt8(COLUMN.type, COLUMN_TYPES.indexOf(TYPES[type] ?? "String"), 0);
    return builder.endObject();
  });
  const members = new Map<number, number>([
    [HEADER.name, builder.createString(layer.name)],
    [HEADER.columns, tableVector(builder, columns)],
  ]);
  if (extent) members.set(HEADER.envelope, doubleVector(builder, extent));
  if (layer.srid > 0) {
    const [organization, wkt] = [builder.createString("EPSG"), builder.createString(crsWkt(layer.srid))];
    builder.startObject(CRS.wkt + 1);
    builder.addFieldOffset(CRS.organization, organization, 0);
    builder.addFieldInt32(CRS.code, layer.srid, 0);
    builder.addFieldOffset(CRS.wkt, wkt, 0);
    members.set(HEADER.crs, builder.endObject());
  }
  builder.startObject(HEADER.crs + 1);
  builder.addFieldInt64(HEADER.count, BigInt(count), 0n);
  for (const [member, offset] of members) builder.addFieldOffset(member, offset, 0);
  builder.addFieldInt16(HEADER.nodeSize, hasIndex ? NODE_SIZE : 0, NODE_SIZE);
  builder.addFieldInt8(HEADER.type, typeCode(layer.type), 0);
  builder.addFieldInt8(HEADER.hasZ, Number(layer.dimensions.includes("Z")), 0);
  builder.addFieldInt8(HEADER.hasM, Number(layer.dimensions.includes("M")), 0);
  return finished(builder);
}

function encodeFeature(builder: Builder, { dimensions }: FeatureLayer, { values, shape }: Feature): Buffer {
  const bytes = Buffer.concat(
    values.flatMap((value, position) => (value === null ? [] : encodeValue(value, position))),
  );
  const properties = bytes.length > 0 ? builder.createByteVector(bytes) : 0;
  const geometry = shape ? encodeGeometry(builder, withDimensions(shape, dimensions).root, dimensions) : 0;
  builder.startObject(FEATURE.properties + 1);
  builder.addFieldOffset(FEATURE.geometry, geometry, 0);
  builder.addFieldOffset(FEATURE.properties, properties, 0);
  return finished(builder);
}

function encodeValue(value: NonNullable<Value>, position: number): Uint8Array[] {
  const head = Buffer.allocUnsafe(10);
  head.writeUInt16LE(position);
  if (typeof value === "boolean") return [head.subarray(0, head.writeUInt8(Number(value), 2))];
  if (typeof value === "bigint") return [head.subarray(0, head.writeBigInt64LE(value, 2))];
  const number = value instanceof BigDecimal ? value.toDouble() : value;
  if (typeof number === "number") return [head.subarray(0, head.writeDoubleLE(number, 2))];
  const bytes = ArrayBuffer.isView(value) ? value : Buffer.from(portableText(value));
  return [head.subarray(0, head.writeUInt32LE(bytes.length, 2)), bytes];
}
