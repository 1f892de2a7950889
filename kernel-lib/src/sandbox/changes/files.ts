import { statSync } from "node:fs";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { changesFile } from "../../engine/resources";
import type { Resource } from "../../engine/transform";
import { Refusal } from "../../errors";
import { openDataFile } from "../../formats/data-file/open";
import type { Workplace } from "../../formats/file-geodatabase";
import { layerNames } from "../../formats/geopackage/layer";
import { fileChunks } from "../../formats/text/text-stream";
import { type DataFileOptions, dataFormatOf } from "../../pipeline/data-file";
import { sqlName } from "../../protocol/view-sql";
import { sha256OfFile } from "../../store/parts";
import type { Field } from "../../values/field";
import type { Row } from "../../values/value";
import { type FileVersions, isSameInSqlite } from "./tables";
import type { TargetRows, TargetSides, WrittenTarget } from "./target";

const LINE: Field[] = [{ name: "line", type: "String" }];
const BATCH_LINES = 1000;

export interface FileReading extends Workplace {
  readonly timeZone: string;
}

/** Its rows as a data file gives them, or else its lines, or else none. */
export function fileTarget(
  path: string,
  versions: FileVersions,
  differs: boolean,
  declared: readonly Resource[],
  reading: FileReading,
): WrittenTarget {
  const [layout] = declared.flatMap((target) =>
    target.kind === "file" && target.layout && changesFile(target, path) ? target.layout : [],
  );
  const format = dataFormatOf(path);
  const each = (read: (file: string) => TargetRows) => async (): Promise<TargetSides> => {
    const [before, after] = [versions.before, versions.after].map((file) => (file ? read(file) : undefined));
    return { before, after, key: [] };
  };
  const options = /^(CSV|Zip)$/.test(format ?? "") ? layout : undefined;
  const isText = format === undefined || /CSV|JSON|Zip/.test(format);
  return {
    kind: "file",
    name: path,
    differs,
    readings: [
      ...(format ? [() => dataSides(versions, { ...options }, reading)] : []),
      ...(isText ? [each((file) => ({ fields: LINE, batches: linesOf(file, layout?.header ? 1 : 0) }))] : []),
      each(() => ({ fields: LINE, batches: [] })),
    ],
  };
}

/** One for each layer that differs. */
export async function geoPackageTargets(
  path: string,
  versions: FileVersions,
  isComparable: boolean,
  reading: FileReading,
): Promise<WrittenTarget[]> {
  const namesIn = async (file?: string): Promise<string[]> =>
    file ? Object.values(await layerNames(file)).flat() : [];
  const [before, after] = [await namesIn(versions.before), await namesIn(versions.after)];
  const targets: WrittenTarget[] = [];
  for (const layer of new Set([...before, ...after])) {
    const sides = {
      before: before.includes(layer) ? versions.before : undefined,
      after: after.includes(layer) ? versions.after : undefined,
    };
    if (
      isComparable &&
      sides.before &&
      sides.after &&
      (await isSameInSqlite(sides.before, sides.after, sqlName(layer)))
    )
      continue;
    const readings = [() => dataSides(sides, { layer }, reading)];
    targets.push({ kind: "file", name: path, qualifier: layer, aliases: [layer], readings });
  }
  return targets;
}

export async function haveSameBytes({ before, after }: FileVersions): Promise<boolean> {
  if (!before || !after) return before === after;
  return (
    statSync(before).size === statSync(after).size &&
    (await sha256OfFile(before)) === (await sha256OfFile(after))
  );
}

async function dataSides(
  versions: FileVersions,
  options: DataFileOptions,
  reading: FileReading,
): Promise<TargetSides> {
  const { timeZone } = reading;
  const after = versions.after ? await openDataFile(versions.after, options, timeZone) : undefined;
  const before = versions.before
    ? await openDataFile(versions.before, { ...options, like: after?.fields }, timeZone)
    : undefined;
  const [earlier, later] = [before, after].map((file, side): TargetRows | undefined => {
    if (!file) return undefined;
    // A type that is only judged from the values may differ from one side to the other.
    const other = side === 0 ? after : before;
    const isText = ({ name, type }: Field): boolean =>
      file.format === "CSV" &&
      other?.fields.some((field) => field.name === name && field.type !== type) === true;
    const fields = file.fields.map((field): Field =>
      isText(field) ? { name: field.name, type: "String" } : field,
    );
    const wanted = file.fields.map((field) => (isText(field) ? "String" : undefined));
    return { fields, batches: file.batches({ ...reading, note: () => {} }, wanted) };
  });
  const own = after ?? before;
  const ownKey = own?.format === "GeoPackage" ? own.implied.map((at) => own.fields[at]) : [];
  const key = ownKey.filter(
    ({ name, type }) => type === "Integer" && (before ?? own)?.fields.some((field) => field.name === name),
  );
  return { before: earlier, after: later, key: key.map(({ name }) => name) };
}

async function* linesOf(file: string, skipped: number): AsyncGenerator<Row[]> {
  const packing = /\.zip$/i.test(file) ? "zip" : /\.gz$/i.test(file) ? "gzip" : "none";
  const input = Readable.from(fileChunks(file, packing), { objectMode: false });
  input.on("data", (bytes: Buffer) => {
    if (bytes.includes(0)) input.destroy(new Refusal("It is no text."));
  });
  const rows: Row[] = [];
  let count = 0;
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity }))
      if (count++ >= skipped && rows.push([line]) === BATCH_LINES) yield rows.splice(0);
    if (input.errored) throw input.errored;
  } finally {
    input.destroy();
  }
  yield rows;
}
