import type { FeatureTable } from "../../formats/features/feature-table";
import type { Exporter, ExportRequest } from "./exporter";

function tableOf({ info, batches }: ExportRequest): FeatureTable {
  return { fields: info.fields, geometryFields: info.geometryFields, batches };
}

export const geoParquet: Exporter = {
  extensions: ["parquet", "geoparquet"],
  async write(request) {
    const { writeGeoParquet } = await import("../../formats/parquet/geoparquet-writer.js");
    return writeGeoParquet(tableOf(request), request);
  },
};
