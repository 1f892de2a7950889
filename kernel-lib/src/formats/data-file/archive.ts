import { tmpdir } from "node:os";
import { basename, dirname, join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { InspectorError } from "../../errors";
import { type DataFormat, dataFormatOf, requireApplicable } from "../../pipeline/data-file";
import { createWriteStream, makeFolder } from "../../system/disk";
import { describeFileError } from "../../system/file-errors";
import { temporaryFolder } from "../../system/private-folder";
import { unpackedChunks, zipMembers } from "../features/packed";
import { chooseOne, type DataTable, type OpenRequest } from "./data-table";

type Open = (request: OpenRequest) => Promise<DataTable>;

/** These are read from front to back, and so straight from their archive. */
const STREAMED: readonly (DataFormat | undefined)[] = ["CSV", "GeoJSON", "JSON Lines"];
/** What an archive is likeliest to be about comes first. Downloads often bring tables and texts about their data. */
const RANKS = [/\.(?!(csv|tsv|xls.?|ods|txt|json)$)\w+$/i, /\.(?!(txt|json)$)\w+$/i, /./];
const MOST_UNPACKED_BYTES = 32 * 1024 ** 3;

export function openGzipped(request: OpenRequest, open: Open): Promise<DataTable> {
  const { path } = request;
  const name = basename(path).slice(0, -".gz".length);
  if (STREAMED.includes(dataFormatOf(path))) return open(request);
  return openUnpacked(request, name, new Map([[name, path]]), open);
}

/** The option `layer` chooses among its data files, and then among that file's layers, as in "all.gpkg/roads". */
export async function openZipped(request: OpenRequest, open: Open): Promise<DataTable> {
  const { path, options } = request;
  const members = await zipMembers(path);
  const sets = [...new Set(members.map((name) => name.replace(/(?<=\.gdb)\/.*/i, "")))].filter(
    (name) => dataFormatOf(name) && !/\.(zip|gz)$/i.test(name),
  );
  if (sets.length === 0) throw new InspectorError(`${path} holds no data file.`);
  const main = RANKS.map((rank) => sets.filter((name) => rank.test(name))).find(({ length }) => length > 0)!;
  const others = sets.filter((name) => !main.includes(name));

  const wanted = options.layer?.toLowerCase() ?? "";
  const holder = sets.find((name) => wanted.startsWith(`${name.toLowerCase()}/`));
  const byName = sets.filter((name) =>
    [name, posix.basename(name), posix.parse(name).name].some((form) => form.toLowerCase() === wanted),
  );
  const named = holder ?? (byName.length === 1 ? byName[0] : undefined);
  const isForInner = !named && main.length === 1 && /\.(gpkg|gdb|xls.?|ods)$/i.test(main[0]);
  const chosen = chooseOne(request, "layer", named ?? (isForInner ? undefined : options.layer), main, others);
  const layer = holder ? options.layer?.slice(holder.length + 1) : isForInner ? options.layer : undefined;
  requireApplicable(chosen, { ...options, layer });

  const inner = { ...request, layer, path: `${path}/${chosen}` };
  if (STREAMED.includes(dataFormatOf(chosen))) return open(inner);
  const stemOf = (name: string): string => name.replace(/\.\w+$/, "").toLowerCase();
  const isPart = (name: string): boolean =>
    name === chosen ||
    name.startsWith(`${chosen}/`) ||
    (dataFormatOf(chosen) === "Shapefile" &&
      stemOf(name) === stemOf(chosen) &&
      /\.(dbf|prj|cpg)$/i.test(name));
  const folderLength = chosen.lastIndexOf("/") + 1;
  const parts = members.filter(isPart).map((name) => [name.slice(folderLength), `${path}/${name}`] as const);
  return openUnpacked(inner, posix.basename(chosen), new Map(parts), open);
}

/** `parts` has the packed path of each file, by its name. No file stays open or on disk between the two steps. */
async function openUnpacked(
  request: OpenRequest,
  name: string,
  parts: ReadonlyMap<string, string>,
  open: Open,
): Promise<DataTable> {
  const explained = (error: unknown, folder: string): unknown => {
    if (error instanceof InspectorError) error.message = renamed(error.message, folder);
    return error;
  };
  const renamed = (text: string, folder: string): string => text.replaceAll(folder, dirname(request.path));

  await using folder = await temporaryFolder(tmpdir(), "hop-inspector-unpacked");
  try {
    await unpack(parts, folder.path);
    const notes: string[] = [];
    const table = await open({ ...request, path: join(folder.path, name), notes });
    request.notes.push(...notes.map((note) => renamed(note, folder.path)));
    return {
      ...table,
      async *batches(workplace, wanted) {
        await using copy = await temporaryFolder(await workplace.scratchFolder(), "unpacked");
        try {
          await unpack(parts, copy.path, workplace.signal);
          yield* (await open({ ...request, path: join(copy.path, name), notes: [] })).batches(
            workplace,
            wanted,
          );
        } catch (error) {
          throw explained(error, copy.path);
        }
      },
    };
  } catch (error) {
    throw explained(error, folder.path);
  }
}

async function unpack(
  parts: ReadonlyMap<string, string>,
  folder: string,
  signal?: AbortSignal,
): Promise<void> {
  let total = 0;
  async function* limited(path: string): AsyncGenerator<Buffer> {
    for await (const bytes of unpackedChunks(path)) {
      if ((total += bytes.length) > MOST_UNPACKED_BYTES)
        throw new InspectorError(
          `${path} unpacks to more than 32 GiB, which is the limit. Unpack it yourself.`,
        );
      yield bytes;
    }
  }
  for (const [name, path] of parts) {
    const target = join(folder, name);
    await makeFolder(dirname(target));
    await pipeline(limited(path), createWriteStream(target), { signal }).catch((error: unknown) => {
      signal?.throwIfAborted();
      throw error instanceof InspectorError ? error : new InspectorError(describeFileError(error, target));
    });
  }
}
