import { rename } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import { InspectorError, UsageError } from "../../errors";
import { describeFileError, errorCode } from "../../system/file-errors";
import { createPrivateFolder, removeFolder } from "../../system/private-folder";
import type { Exporter, ExportRequest } from "./exporter";
import { geoParquet } from "./geo-formats";
import { csv, jsonLines } from "./text-formats";

const EXPORTERS: readonly Exporter[] = [csv, jsonLines, geoParquet];

/** Writes the file that `request.path` names. If that fails, a file that was there stays as it was. */
export async function exportRows(request: ExportRequest): Promise<string[]> {
  const target = request.path;
  const exporter = EXPORTERS.find(({ extensions }) =>
    extensions.includes(extname(target).slice(1).toLowerCase()),
  );
  if (!exporter) {
    const endings = EXPORTERS.map(({ extensions }) => `.${extensions[0]}`).join(", ");
    throw new UsageError(
      `The name ${basename(target)} must end in one of ${endings}, which chooses the format.`,
    );
  }
  const folder = await createPrivateFolder(dirname(target), ".export").catch((error: unknown) => {
    throw new InspectorError(`The folder ${describeFileError(error, dirname(target))}`);
  });
  try {
    const path = join(folder, basename(target));
    const notes = await exporter.write({ ...request, path });
    await rename(path, target);
    return notes;
  } catch (error) {
    throw errorCode(error) ? new InspectorError(describeFileError(error, target)) : error;
  } finally {
    await removeFolder(folder);
  }
}
