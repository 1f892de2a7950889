import { existsSync } from "node:fs";
import { extname } from "node:path";
import { InspectorError } from "../../errors";
import { dataFormatOf } from "../../pipeline/data-file";
import type { TouchedFile } from "../overlay";
import type { Sandbox } from "../sandbox";
import { type FileReading, fileTarget, geoPackageTargets, haveSameBytes } from "./files";
import { tablesOfFile, tableTarget, writersOf } from "./tables";
import type { WrittenTarget } from "./target";

const SHAPEFILE_PARTS = [".shp", ".shx", ".dbf", ".prj", ".cpg"];
const DATABASE_LOG = /(-wal|-shm|-journal|\.wal)$/;

/** Every table and file that may differ from the real one. Ask outside the sandbox, once all has run. */
export async function writtenTargets(sandbox: Sandbox, reading: FileReading): Promise<WrittenTarget[]> {
  const declared = [...sandbox.targets.values()];
  const targets: WrittenTarget[] = [];
  for (const { connection, copy } of sandbox.servers.values()) {
    const tables = await copy.then(
      (opened) => opened.writtenTables(),
      () => [],
    );
    targets.push(...tables.map((table) => tableTarget(table, connection, declared)));
  }
  const files = new Map(sandbox.overlay.touchedFiles().map((file) => [file.path, file]));
  const shapefiles = new Map<string, boolean>();
  for (const file of files.values()) {
    const { path } = file;
    const owner = path.replace(DATABASE_LOG, "");
    if (owner !== path && (sandbox.databases.written.has(owner) || existsSync(sandbox.originalOf(owner))))
      continue;
    const shapefile = shapefileOf(path, files);
    if (shapefile) shapefiles.set(shapefile, shapefiles.get(shapefile) || !(await haveSameBytes(file)));
    else if (file.before || file.after) targets.push(...(await targetsIn(file, sandbox, reading)));
  }
  for (const [path, differs] of shapefiles) {
    const parts = SHAPEFILE_PARTS.map((ending) => withEnding(path, ending));
    const after = sandbox.overlay.gathered(path, parts);
    const versions = {
      before: existsSync(path) ? path : undefined,
      after: existsSync(after) ? after : undefined,
    };
    targets.push(fileTarget(path, versions, differs, declared, reading));
  }
  return targets;
}

async function targetsIn(
  file: TouchedFile,
  sandbox: Sandbox,
  reading: FileReading,
): Promise<WrittenTarget[]> {
  const { path, after } = file;
  const declared = [...sandbox.targets.values()];
  const original = sandbox.originalOf(path);
  const hasOriginal = existsSync(original);
  const versions = { before: hasOriginal ? original : file.before, after };
  const connection = sandbox.databases.written.get(path);
  try {
    if (dataFormatOf(path) === "GeoPackage" && !(connection && declared.some(({ kind }) => kind === "table")))
      return await geoPackageTargets(path, versions, hasOriginal, reading);
    if (connection && after) {
      const isWanted = (table: { name: string }): boolean =>
        !hasOriginal || writersOf(table, connection, declared).length > 0;
      const tables = await tablesOfFile(connection, versions, isWanted);
      const isOwn = ({ name }: { name: string }): boolean => !/^(gpkg|rtree)_/.test(name);
      return tables.filter(isOwn).map((table) => tableTarget(table, connection, declared));
    }
  } catch (error) {
    // It is not the database that its name says.
    if (!(error instanceof InspectorError)) throw error;
  }
  return [fileTarget(path, file, !(await haveSameBytes(file)), declared, reading)];
}

function shapefileOf(path: string, touched: ReadonlyMap<string, TouchedFile>): string | undefined {
  if (!SHAPEFILE_PARTS.includes(extname(path).toLowerCase())) return undefined;
  const main = withEnding(path, ".shp");
  return touched.has(main) || existsSync(main) ? main : undefined;
}

function withEnding(path: string, ending: string): string {
  const own = extname(path);
  return path.slice(0, -own.length) + (own === own.toUpperCase() ? ending.toUpperCase() : ending);
}
