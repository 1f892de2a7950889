import { basename, extname } from "node:path";
import { UsageError } from "../../errors";
import { writeStaged } from "../../system/staging";
import type { Exporter, ExportRequest } from "./exporter";
import { flatGeobuf, geoJson, geoPackage, geoParquet } from "./geo-formats";
import { csv, jsonLines } from "./text-formats";
import { xlsx } from "./xlsx";

const EXPORTERS: readonly Exporter[] = [csv, xlsx, jsonLines, geoParquet, geoPackage, geoJson, flatGeobuf];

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
  // SQLite would apply a log that an earlier GeoPackage left behind to the new one.
  const obsolete =
    exporter === geoPackage ? ["-wal", "-shm", "-journal"].map((ending) => target + ending) : [];
  const { workFolder } = request.database;
  return writeStaged({ path: target, workFolder, obsolete }, (path) => exporter.write({ ...request, path }));
}
