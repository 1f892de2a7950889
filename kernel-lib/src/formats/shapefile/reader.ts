import { basename, dirname, extname, join } from "node:path";
import { inContext, InspectorError } from "../../errors";
import type { Shape } from "../../geometry/shape";
import { existsSync, readdirSync } from "../../system/disk";
import type { Row } from "../../values/value";
import type { Charset } from "../charset";
import { ByteReader, inBatches } from "../features/reading";
import { type DbfHeader, dbfRecords, readDbfHeader } from "./dbf";
import { decodeShape, isShapeType, type ShapeForm } from "./shapes";

export const FILE_CODE = 9994;
export const HEADER_BYTES = 100;
const MULTIPATCH = 31;

export interface Shapefile {
  readonly path: string;
  readonly type: number;
  /** Undefined without a .dbf file. */
  readonly table: DbfHeader | undefined;
  /** The texts of the .prj and the .cpg file, where they exist and say something. */
  readonly prj: string | undefined;
  readonly cpg: string | undefined;
}

/** The file beside a .shp with another ending, in whatever case it has. It need not exist. */
export function sidecarOf(path: string, ending: string): string {
  const wanted = `${basename(path, extname(path))}.${ending}`;
  const folder = dirname(path);
  if (existsSync(join(folder, wanted)) || !existsSync(path)) return join(folder, wanted);
  return join(
    folder,
    readdirSync(folder).find((name) => name.toLowerCase() === wanted.toLowerCase()) ?? wanted,
  );
}

export function shapefileParts(path: string): string[] {
  return [path, ...["dbf", "prj", "cpg"].map((ending) => sidecarOf(path, ending))];
}

export async function describeShapefile(path: string): Promise<Shapefile> {
  await using reader = await ByteReader.open(path);
  const header = await reader.take(Math.min(HEADER_BYTES, reader.size));
  if (header.length < HEADER_BYTES || header.readInt32BE(0) !== FILE_CODE) {
    throw new InspectorError(`${path} is no Shapefile: it does not start with the header of one.`);
  }
  const length = 2 * header.readUInt32BE(24);
  if (length > reader.size)
    throw new InspectorError(`${path} is cut short: it has ${reader.size} of ${length} bytes.`);
  const type = header.readInt32LE(32);
  if (!isShapeType(type)) {
    throw new InspectorError(
      `${path} has the shape type ${type === MULTIPATCH ? "MultiPatch" : type}, which is not supported.`,
    );
  }
  const [, dbf, prj, cpg] = shapefileParts(path);
  return {
    path,
    type,
    table: existsSync(dbf) ? await readDbfHeader(dbf) : undefined,
    prj: await textOf(prj),
    cpg: await textOf(cpg),
  };
}

async function textOf(path: string): Promise<string | undefined> {
  if (!existsSync(path)) return undefined;
  await using reader = await ByteReader.open(path);
  return (await reader.take(reader.size)).toString().trim() || undefined;
}

/** Decodes as `charset` says, and fails for bytes that are not of it. */
export function strictText(charset: Charset, bytes: Buffer, advice: string): string {
  const text = charset.decode(bytes);
  if (!text.includes("\ufffd") || charset.encode(text).equals(bytes)) return text;
  throw new InspectorError(`"${text}" is not ${charset.name} text. ${advice}`);
}

export interface ShapeReading {
  readonly srid: number;
  readonly form: ShapeForm;
  /** A .shx file that must agree with the shapes. */
  readonly index?: string;
  /** `record` is that of the .dbf file, and empty without one. Undefined leaves the feature out. */
  rowOf(shape: Shape | null, record: Buffer): Row | undefined;
}

export function shapefileBatches(file: Shapefile, reading: ShapeReading): AsyncGenerator<Row[], void> {
  return inBatches(rowsOf(file, reading));
}

async function* rowsOf(
  { path, type, table }: Shapefile,
  { srid, form, index, rowOf }: ShapeReading,
): AsyncGenerator<Row> {
  const mismatch = (): InspectorError =>
    new InspectorError(
      `${path} does not have one shape for each of the ${table?.recordCount} records of its .dbf file.`,
    );
  const records = table && dbfRecords(table);
  await using reader = await ByteReader.open(path);
  await using places = index ? await ByteReader.open(index) : undefined;
  const misfit = (): InspectorError =>
    new InspectorError(`${index} does not fit its .shp file. Delete it, or save the layer anew.`);
  if (places && places.size !== HEADER_BYTES + 8 * (table?.recordCount ?? 0)) throw misfit();
  if (places && (await places.take(HEADER_BYTES)).readInt32LE(32) !== type) throw misfit();
  try {
    const end = 2 * (await reader.take(HEADER_BYTES)).readUInt32BE(24);
    for (let number = 1; reader.position < end; number++) {
      const start = reader.position;
      const head = await reader.take(8);
      // An editor can leave gaps and moved records behind, which only the .shx file accounts for.
      if (head.readUInt32BE(0) !== number) {
        throw new InspectorError(
          `${path} has its record ${number} out of place. Save it anew, or repack it.`,
        );
      }
      const body = await reader.take(2 * head.readUInt32BE(4));
      const record = records ? (await records.next()).value : Buffer.alloc(0);
      if (!record) throw mismatch();
      const place = places && (await places.take(8));
      if (place && (2 * place.readUInt32BE(0) !== start || 2 * place.readUInt32BE(4) !== body.length))
        throw misfit();
      let row: Row | undefined;
      try {
        row = rowOf(decodeShape(body, type, srid, form), record);
      } catch (error) {
        throw inContext(`${path}, record ${number}`, error);
      }
      if (row) yield row;
    }
    if (records && !(await records.next()).done) throw mismatch();
  } finally {
    await records?.return();
  }
}
