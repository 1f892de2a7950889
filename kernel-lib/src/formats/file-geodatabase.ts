import { execFile } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { InspectorError, Refusal } from "../errors";
import { existsSync, readdirSync, sandboxDisk, statSync } from "../system/disk";
import { errorCode } from "../system/file-errors";
import { Guard } from "../system/guard";
import { createPrivateFolder, temporaryFolder } from "../system/private-folder";
import type { Field } from "../values/field";
import type { Row } from "../values/value";
import { describeLayer, layerNames, sridOfLayer } from "./geopackage/layer";
import { featureBatches } from "./geopackage/reader";

/** What a reader may use of the run that it is part of. */
export interface Workplace {
  readonly signal: AbortSignal;
  scratchFolder(): Promise<string>;
}

export interface GeodatabaseLayer {
  readonly name: string;
  /** In the order of the table, with its object id and its geometry. */
  readonly fields: readonly Field[];
  /** 0 for a system without an EPSG code, and undefined for none. */
  readonly srid: number | undefined;
  /** Otherwise its times name no zone, although GDAL may give them a Z. */
  readonly hasZones: boolean;
  /** `columns` are the fields, with the types that they are to be read as. */
  batches(srid: number, workplace: Workplace, columns?: readonly Field[]): AsyncIterable<Row[]>;
}

/** Without the lock files, which come and go with each reader. */
export function geodatabaseFiles(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return readdirSync(path)
    .filter((name) => /\.gdbtabl[ex]$/i.test(name))
    .sort()
    .map((name) => join(path, name));
}

/** `choose` gets the names of the feature classes and of the plain tables, and gives one of them. */
export async function describeGeodatabase(
  path: string,
  choose: (layers: string[], tables: string[]) => string,
): Promise<GeodatabaseLayer> {
  if (!existsSync(path)) throw new InspectorError(`${path} does not exist.`);
  if (!geodatabaseFiles(path).some((file) => file !== path)) {
    throw new InspectorError(`${path} is no File Geodatabase: it is no folder with .gdbtable files.`);
  }
  await using folder = await temporaryFolder(tmpdir(), "hop-inspector-gdb");
  const outline = join(folder.path, "outline.gpkg");
  await convert(path, outline, ["-limit", "0"]);
  const { layers, tables } = await layerNames(outline);
  const name = choose(layers, tables);
  if (/^[-@]/.test(name))
    throw new InspectorError(`${path} has a layer named "${name}", which Esri does not allow.`);
  const layer = await describeLayer(outline, name, true);
  const definition = await gdal("ogrinfo", path, [
    "-ro",
    "-q",
    folderOf(path),
    "-sql",
    `GetLayerDefinition ${name}`,
  ]);
  const order = [...definition.matchAll(/<GPFieldInfoEx\b[^>]*>\s*<Name>([^<]*)/g)].map(([, field]) =>
    field.toLowerCase(),
  );
  const placeOf = (field: Field): number => order.indexOf(field.name.toLowerCase());
  const fields = layer.columns.every((field) => placeOf(field) >= 0)
    ? layer.columns.toSorted((a, b) => placeOf(a) - placeOf(b))
    : layer.columns;

  async function* batches(
    srid: number,
    { signal, scratchFolder }: Workplace,
    columns = fields,
  ): AsyncGenerator<Row[]> {
    const copy = join(await createPrivateFolder(await scratchFolder(), "gdb"), "layer.gpkg");
    await convert(path, copy, [name], signal);
    yield* featureBatches(await describeLayer(copy, name, true), {
      srid,
      columns,
      lenientDates: true,
    });
  }
  const hasZones = /<IsTimeInUTC>true|esriFieldTypeTimestampOffset/.test(definition);
  return {
    name,
    fields,
    hasZones,
    srid: layer.geometryColumn ? await sridOfLayer(layer) : undefined,
    batches,
  };
}

function folderOf(path: string): string {
  return sandboxDisk.value?.gathered(path, []) ?? path;
}

function convert(path: string, target: string, selection: string[], signal?: AbortSignal): Promise<string> {
  const options = ["-f", "GPKG", "-preserve_fid", "-lco", "SPATIAL_INDEX=NO"];
  return gdal("ogr2ogr", path, [...options, target, folderOf(path), ...selection], signal);
}

async function gdal(
  program: string,
  path: string,
  parameters: string[],
  signal?: AbortSignal,
): Promise<string> {
  let problem: string;
  const guard = new Guard();
  try {
    const running = promisify(execFile)(program, parameters, { signal, maxBuffer: 64 * 1024 * 1024 });
    if (running.child.pid) guard.bequeath({ pids: [running.child.pid] });
    running.child.on("exit", () => guard.bequeath({ pids: [] }));
    const { stdout, stderr } = await running;
    // GDAL can report a damaged row and still succeed without it.
    if (!/^ERROR/m.test(stderr)) return stdout;
    problem = stderr;
  } catch (error) {
    signal?.throwIfAborted();
    if (errorCode(error) === "ENOENT") {
      throw new Refusal(
        `Reading the File Geodatabase ${path} needs GDAL, and its program ${program} is not on the PATH. ` +
          "Install it, for example with apt install gdal-bin or conda install gdal.",
      );
    }
    problem = String((error as { stderr?: string }).stderr);
  } finally {
    await guard.dismiss();
  }
  const line = /^(?:ERROR|FAILURE).*\n?.*/m.exec(problem)?.[0] ?? problem.slice(0, 300);
  throw new InspectorError(`GDAL cannot read ${path}: ${line.replace(/\s+/g, " ").trim()}`);
}
