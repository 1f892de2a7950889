import { createHash, randomBytes } from "node:crypto";
import { createWriteStream, existsSync, readFileSync } from "node:fs";
import { dirname, join, parse, resolve } from "node:path";
import { pipeline as pipe } from "node:stream/promises";
import { ZipFile } from "yazl";
import { mapValues, totalOf } from "../collections";
import { InspectorError, UsageError } from "../errors";
import { otherCalledFiles } from "../pipeline/called-files";
import { familyOf } from "../pipeline/children";
import { homeOf } from "../pipeline/load";
import { secretMask } from "../pipeline/secret-text";
import { bytesLabel, countLabel, streamLabel } from "../protocol/labels";
import { type Cache, storeOf } from "../store/cache-folder";
import type { Catalog } from "../store/catalog";
import { MANIFEST_NAME, manifestText } from "../store/manifest";
import { partName, placedParts } from "../store/parts";
import { PRIVATE_FILE } from "../system/private-folder";
import { writeStaged } from "../system/staging";
import { registry } from "../transforms/registry";
import {
  ARCHIVE_FORMAT_VERSION,
  type ArchiveIndex,
  CACHES_PATH,
  INDEX_PATH,
  isInside,
} from "./archive-folder";
import { Notebook } from "./notebook";
import { chooseCaches } from "./packed-caches";
import { PackedPipelines } from "./packed-pipelines";
import { tryAsRecipient } from "./trial";
import { type Loading, type SourceOf, usesOf } from "./uses";

export interface ShareRequest {
  readonly sourceOf: SourceOf;
  readonly notebook: string;
  /** By default the notebook's name with the ending .hop-inspector.zip. */
  readonly output?: string;
  /** Those that the caller has met, besides the ones in the pipelines. */
  readonly secrets: readonly string[];
}

export interface ShareReport {
  archive: string;
  /** A line for each thing that went in. */
  contents: string[];
  /** A line for each secret that was taken out. */
  takenOut: string[];
  /** What the recipient will miss, such as each cell that they cannot repeat. */
  notes: string[];
}

type Entry = ArchiveIndex["entries"][number] & ({ content: Buffer } | { file: string });

export async function writeArchive(
  request: ShareRequest,
  catalog: Catalog,
  signal: AbortSignal,
): Promise<ShareReport> {
  const notebook = new Notebook(request.notebook);
  const { dir: folder, name } = parse(notebook.file);
  const archive = request.output ?? join(folder, `${name}.hop-inspector.zip`);
  if (!/\.zip$/i.test(archive) && existsSync(archive))
    throw new UsageError(`${archive} exists and is no .zip file, so it is not replaced.`);

  const { uses, faults } = usesOf(notebook, request.sourceOf);
  const families = [...uses.values()].map(({ pipeline }) => familyOf(pipeline, registry));
  const members = families.flatMap((family) => family.members);
  const root = commonFolder([
    folder,
    ...members.flatMap((pipeline) => [homeOf(pipeline), dirname(pipeline.source.file)]),
    ...otherCalledFiles(members, registry).map(({ file }) => dirname(file)),
  ]);
  const packed = new PackedPipelines([...uses.values()], root);
  const secrets = [...new Set([...packed.secrets, ...request.secrets])];
  notebook.refuseSecrets(secrets);
  const chosen = await chooseCaches(
    notebook,
    { values: secrets, fields: packed.secretFields },
    catalog,
    signal,
  );

  const cells = notebook.codeCells;
  const withoutSecrets = <T extends Loading>({ options, ...rest }: T): T =>
    ({
      ...rest,
      file: packed.pathOf(resolve(folder, rest.file)),
      options: {
        ...options,
        inputs: options.inputs && mapValues(options.inputs, (file) => packed.pathOf(resolve(folder, file))),
        project: options.project && packed.pathOf(resolve(folder, options.project)),
        parameters: packed.stripper.variables(options.parameters ?? {}),
        variables: packed.stripper.variables(options.variables ?? {}),
      },
    }) as T;
  const key = randomBytes(16).toString("hex");
  const index: ArchiveIndex = {
    version: ARCHIVE_FORMAT_VERSION,
    root,
    notebook: packed.pathOf(notebook.file),
    pipelines: packed.index,
    key,
    cells: cells.map(({ id, code, calls }) => ({ id, code, calls: calls.map(withoutSecrets) })),
    entries: [],
  };

  const draft = { index, files: packed.files, cells, chosen, inArchive: withoutSecrets };
  const { caches, obstacles } = await tryAsRecipient(draft, { uses, faults }, request.sourceOf, catalog);

  const files = new Map([
    [index.notebook, { content: readFileSync(notebook.file) as Buffer, kind: "notebook" }],
    ...packed.files,
  ]);
  const entries = [
    ...[...files].map(([path, { content }]) => bufferEntry(path, content)),
    ...caches.flatMap(cacheEntries),
  ];
  index.entries = entries.map(({ path, bytes, sha256 }) => ({ path, bytes, sha256 }));
  const indexEntry = bufferEntry(INDEX_PATH, Buffer.from(JSON.stringify(index, null, 1)));
  await writeStaged({ path: archive, workFolder: catalog.workFolder }, (path) =>
    writeZip(path, [indexEntry, ...entries], signal),
  );

  const unsaid = [...chosen.leftOut.values()].filter(
    (reason) => !obstacles.some((line) => line.includes(reason)),
  );
  const notes = new Set([...families.flatMap((family) => family.faults), ...unsaid, ...obstacles]);
  return {
    archive,
    contents: [...[...files].map(([path, { kind }]) => `${path} (${kind})`), ...caches.map(cacheLine)],
    takenOut: [...packed.stripper.takenOut],
    notes: [...notes].map(secretMask(secrets)),
  };
}

function cacheLine({ manifest: { id, stream, rowCount, parts, ending } }: Cache): string {
  const facts = [streamLabel(stream), countLabel(rowCount), bytesLabel(totalOf(parts, "bytes"))];
  return `${id} (${[...facts, ...(ending === "completed" ? [] : ["incomplete"])].join(", ")})`;
}

function bufferEntry(path: string, content: Buffer): Entry {
  return { path, content, bytes: content.length, sha256: createHash("sha256").update(content).digest("hex") };
}

function cacheEntries(cache: Cache): Entry[] {
  const folder = `${CACHES_PATH}/${cache.manifest.id}`;
  return [
    bufferEntry(`${folder}/${MANIFEST_NAME}`, Buffer.from(manifestText(cache.manifest))),
    ...placedParts(storeOf(cache)).map(({ path, bytes, sha256 }, index) => ({
      path: `${folder}/${partName(index)}`,
      file: path,
      bytes,
      sha256,
    })),
  ];
}

function writeZip(path: string, entries: readonly Entry[], signal: AbortSignal): Promise<void> {
  const zip = new ZipFile();
  const output = createWriteStream(path, { mode: PRIVATE_FILE });
  zip.on("error", (error: Error) => output.destroy(error));
  for (const entry of entries) {
    if ("content" in entry) zip.addBuffer(entry.content, entry.path);
    else zip.addFile(entry.file, entry.path, { compress: false });
  }
  zip.end();
  return pipe(zip.outputStream, output, { signal });
}

function commonFolder(folders: readonly string[]): string {
  let common = folders[0];
  while (!folders.every((folder) => isInside(common, folder))) {
    if (dirname(common) === common)
      throw new InspectorError("The notebook and its pipelines must be on one drive.");
    common = dirname(common);
  }
  return common;
}
