// Loads the pipelines as the recipient will, from the packed files alone, and checks each call against them.
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InspectorError } from "../errors";
import { readPipelineOrWorkflow } from "../pipeline/workflow";
import type { Cache } from "../store/cache-folder";
import type { Catalog } from "../store/catalog";
import { type Fingerprinter, fingerprinterOf } from "../store/fingerprint";
import { PRIVATE_FILE, PRIVATE_FOLDER, temporaryFolder } from "../system/private-folder";
import { ArchiveFolder, type ArchiveIndex, INDEX_PATH } from "./archive-folder";
import type { CodeCell } from "./notebook";
import type { ChosenCaches } from "./packed-caches";
import { obstacleTo } from "./repeating";
import type { SavedCall } from "./saved-calls";
import { idOf, type Loading, type SourceOf, type Uses } from "./uses";

interface Draft {
  readonly index: ArchiveIndex;
  readonly files: ReadonlyMap<string, { content: Buffer }>;
  readonly cells: readonly CodeCell[];
  readonly chosen: ChosenCaches;
  /** With the archive's paths, and without secrets. */
  inArchive(loading: Loading): Loading;
}

/** Gives the caches as they are to be packed, and a line for each cell that the recipient cannot repeat. */
export async function tryAsRecipient(
  { index, files, cells, chosen, inArchive }: Draft,
  { uses, faults }: Uses,
  sourceOf: SourceOf,
  catalog: Catalog,
): Promise<{ caches: Cache[]; obstacles: string[] }> {
  await using trial = await temporaryFolder(catalog.workFolder, "trial");
  const folder = trial.path;
  let { caches } = chosen;
  await layOut(folder, [...files, [INDEX_PATH, { content: Buffer.from(JSON.stringify(index)) }]]);
  const pairs = new Map<string, Record<"sender" | "recipient", Fingerprinter>>();
  for (const [id, { pipeline, loading }] of uses) {
    const { file, options, ...rest } = inArchive(loading);
    const project = options.project && join(folder, options.project);
    const there = { ...rest, file: join(folder, file), options: { ...options, project } };
    try {
      const source = sourceOf(there, dirname(join(folder, index.notebook)));
      const recipient = fingerprinterOf(readPipelineOrWorkflow(source), index.key as string);
      const sendersKey = ArchiveFolder.keyFor(pipeline.source.file) ?? (await catalog.localKey());
      const sender = fingerprinterOf(pipeline, sendersKey);
      caches = caches.map((cache) => reprinted(cache, sender, recipient));
      pairs.set(id, { sender, recipient });
    } catch (error) {
      if (!(error instanceof InspectorError)) throw error;
      faults.set(id, error.message.replaceAll(folder, "the archive"));
    }
  }

  const obstacleOf = async (call: SavedCall): Promise<string | undefined> => {
    const pair = pairs.get(idOf(call));
    if (!pair) return faults.get(idOf(call));
    const needed = call.kind === "replay" ? call.made : [...call.made, ...call.read];
    return (
      needed.map((id) => chosen.leftOut.get(id)).find(Boolean) ??
      obstacleTo(call, { prints: pair.sender, caches: chosen.caches }, { prints: pair.recipient, caches })
    );
  };
  const obstacles: string[] = [];
  for (const { number, calls, opened, doubt } of cells) {
    const reasons = [doubt, ...opened.map((id) => chosen.leftOut.get(id))];
    for (const call of calls) reasons.push(await obstacleOf(call));
    const told = [...new Set(reasons.filter(Boolean))];
    if (told.length > 0) obstacles.push(`The recipient cannot repeat cell ${number}: ${told.join(" ")}`);
  }
  return { caches, obstacles };
}

async function layOut(
  folder: string,
  files: Iterable<[path: string, file: { content: Buffer }]>,
): Promise<void> {
  for (const [path, { content }] of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true, mode: PRIVATE_FOLDER });
    await writeFile(join(folder, path), content, { mode: PRIVATE_FILE });
  }
}

/** Remakes a cache's fingerprint for the packed pipeline, which lacks the secrets. What did not fit before still does not. */
function reprinted({ folder, manifest }: Cache, sender: Fingerprinter, recipient: Fingerprinter): Cache {
  const fingerprint = manifest.fingerprint && {
    ...manifest.fingerprint,
    transforms: manifest.fingerprint.transforms.map((print) => sender.reprint(print, recipient)),
  };
  return { folder, manifest: { ...manifest, fingerprint, loadedWith: undefined }, packed: true };
}
