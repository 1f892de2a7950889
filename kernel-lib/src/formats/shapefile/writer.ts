import { InspectorError } from "../../errors";
import { crsWkt } from "../../geometry/crs-registry";
import { isEmpty } from "../../geometry/shape";
import { type FileHandle, open, writeFile } from "../../system/disk";
import type { Value } from "../../values/value";
import type { Charset } from "../charset";
import type { FeatureLayer } from "../features/feature-layer";
import { type DbfColumn, HEADER_END } from "./dbf";
import { FILE_CODE, HEADER_BYTES } from "./reader";
import { doubles, encodeShape, Ranges } from "./shape-encoding";
import { FAMILIES } from "./shapes";

const LARGEST_FILE = 2 ** 31 - 1;
const END_OF_FILE = 0x1a;

export interface WrittenColumn extends DbfColumn {
  /** At most `width` bytes. */
  encode(value: NonNullable<Value>): Buffer;
}

export function familyOf(type: FeatureLayer["type"]): number {
  if (type === "Point") return FAMILIES.point;
  if (type === "MultiPoint") return FAMILIES.multiPoint;
  if (/Polygon|Surface/.test(type)) return FAMILIES.polygon;
  if (/String|Curve/.test(type)) return FAMILIES.line;
  throw new InspectorError(`A Shapefile cannot hold a ${type}.`);
}

/** Writes the .shp at `path`, and the other files beside it. The shapes are linear, in the layer's dimensions. */
export async function writeShapefile(
  path: string,
  layer: FeatureLayer,
  columns: readonly WrittenColumn[],
  charset: Charset,
): Promise<void> {
  const beside = (ending: string): string => path.replace(/\.\w+$/, `.${ending}`);
  const type =
    familyOf(layer.type) + (layer.dimensions.includes("Z") ? 10 : layer.dimensions === "XYM" ? 20 : 0);
  const recordBytes = columns.reduce((sum, { width }) => sum + width, 1);
  const ranges = new Ranges();
  let [count, shpBytes] = [0, HEADER_BYTES];
  const files: FileHandle[] = [];
  try {
    for (const name of [path, beside("shx"), beside("dbf")]) files.push(await open(name, "wx"));
    const [shp, shx, dbf] = files;
    const headers = (): Buffer[] => [
      mainHeader(shpBytes, type, ranges),
      mainHeader(HEADER_BYTES + 8 * count, type, ranges),
      dbfHeader(columns, count, recordBytes),
    ];
    for (const [index, header] of headers().entries()) await files[index].appendFile(header);

    for await (const features of layer.features) {
      const [shapes, places, records]: Buffer[][] = [[], [], []];
      for (const { shape, values } of features) {
        const body = shape && !isEmpty(shape) ? encodeShape(shape, type, ranges) : Buffer.alloc(4);
        shapes.push(pair(++count, body.length / 2), body);
        places.push(pair(shpBytes / 2, body.length / 2));
        shpBytes += 8 + body.length;
        records.push(recordOf(columns, values, recordBytes));
      }
      if (Math.max(shpBytes, count * recordBytes) > LARGEST_FILE) {
        throw new InspectorError("A Shapefile holds at most 2 GB in each of its files.");
      }
      await shp.appendFile(Buffer.concat(shapes));
      await shx.appendFile(Buffer.concat(places));
      await dbf.appendFile(Buffer.concat(records));
    }
    await dbf.appendFile(Buffer.of(END_OF_FILE));
    for (const [index, header] of headers().entries()) await files[index].write(header, 0, header.length, 0);
  } finally {
    for (const file of files) await file.close();
  }
  await writeFile(beside("cpg"), charset.name);
  const wkt = crsWkt(layer.srid);
  if (wkt) await writeFile(beside("prj"), wkt);
}

function pair(first: number, second: number): Buffer {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeUInt32BE(first, 0);
  bytes.writeUInt32BE(second, 4);
  return bytes;
}

function mainHeader(fileBytes: number, type: number, ranges: Ranges): Buffer {
  const header = Buffer.alloc(36);
  header.writeInt32BE(FILE_CODE, 0);
  header.writeInt32BE(fileBytes / 2, 24);
  header.writeInt32LE(1000, 28);
  header.writeInt32LE(type, 32);
  return Buffer.concat([header, doubles([...ranges.box, ...ranges.of("Z"), ...ranges.of("M")])]);
}

function dbfHeader(columns: readonly DbfColumn[], count: number, recordBytes: number): Buffer {
  const header = Buffer.alloc(32 * (columns.length + 1) + 1);
  const today = new Date();
  header.set([3, today.getFullYear() - 1900, today.getMonth() + 1, today.getDate()]);
  header.writeUInt32LE(count, 4);
  header.writeUInt16LE(header.length, 8);
  header.writeUInt16LE(recordBytes, 10);
  for (const [index, { name, type, width, decimals }] of columns.entries()) {
    const at = 32 * (index + 1);
    header.write(name, at, "latin1");
    header.write(type, at + 11, "latin1");
    header.set([width, decimals], at + 16);
  }
  header[header.length - 1] = HEADER_END;
  return header;
}

function recordOf(columns: readonly WrittenColumn[], values: readonly Value[], recordBytes: number): Buffer {
  const record = Buffer.alloc(recordBytes, " ");
  let start = 1;
  for (const [index, { type, width, encode }] of columns.entries()) {
    const value = values[index];
    const bytes = value === null ? Buffer.from(type === "L" ? "?" : "") : encode(value);
    bytes.copy(record, type === "N" ? start + width - bytes.length : start);
    start += width;
  }
  return record;
}
