// The formats that declare their columns' types.
import type { Field } from "../../values/field";
import { uniqueNames } from "../features/unique-names";
import { describeGeodatabase } from "../file-geodatabase";
import { describeFlatGeobuf } from "../flatgeobuf/reader";
import { describeLayer, layerNames, sridOfLayer } from "../geopackage/layer";
import { featureBatches } from "../geopackage/reader";
import { judgedColumns } from "../geopackage/judged-columns";
import { chooseOne, type DataTable, type OpenRequest } from "./data-table";
import { InstantSurvey } from "./instants";

const NO_CODE = "The file's coordinate system has no EPSG code that we know.";

/** With the key, and with the geometry last. */
export async function openGeoPackage(request: OpenRequest): Promise<DataTable> {
  const { path, rowsToJudge, notes } = request;
  const { layers, tables } = await layerNames(path);
  const layer = await describeLayer(path, chooseOne(request, "layer", request.layer, layers, tables), true);
  const judged = await judgedColumns(layer, rowsToJudge, notes);
  const columns = geometryLast(judged.columns);
  const srid = layer.geometryColumn ? await sridOfLayer(layer) : undefined;
  if (srid === 0) notes.push(NO_CODE);
  return {
    fields: columns,
    judgedRows: judged.hasMoreRows ? rowsToJudge : undefined,
    batches: () => featureBatches(layer, { columns, srid: srid ?? 0, lenientDates: true }),
  };
}

function geometryLast(fields: readonly Field[]): Field[] {
  return fields.toSorted((a, b) => Number(a.type === "Geometry") - Number(b.type === "Geometry"));
}

export async function openGeodatabase(request: OpenRequest): Promise<DataTable> {
  const layer = await describeGeodatabase(request.path, (layers, tables) =>
    chooseOne(request, "layer", request.layer, layers, tables),
  );
  if (layer.srid === 0) request.notes.push(NO_CODE);
  return { fields: layer.fields, batches: (workplace) => layer.batches(layer.srid ?? 0, workplace) };
}

export async function openFlatGeobuf({
  path,
  timeZone,
  rowsToJudge,
  notes,
}: OpenRequest): Promise<DataTable> {
  const file = await describeFlatGeobuf(path);
  if (file.hasCrs && file.srid === 0) notes.push(NO_CODE);
  const dates = new Map(file.dates.map((position) => [position, new InstantSurvey("iso", timeZone)]));
  let count = 0;
  let judgedRows: number | undefined;
  for await (const rows of dates.size > 0 ? file.batches() : []) {
    if (count >= rowsToJudge) {
      judgedRows = count;
      break;
    }
    count += rows.length;
    for (const row of rows)
      for (const [position, survey] of dates) if (row[position] !== null) survey.add(row[position] as string);
  }
  for (const [position, { fits }] of dates) {
    if (fits) continue;
    notes.push(`"${file.attributes[position].name}" is text, since not all of its values are dates.`);
    dates.delete(position);
  }
  const names = uniqueNames([...file.attributes.map(({ name }) => name), "geometry"], notes);
  return {
    fields: names.map((name, i): Field => ({
      name,
      type: dates.get(i)?.type ?? file.attributes[i]?.type ?? "Geometry",
    })),
    judgedRows,
    async *batches() {
      for await (const rows of file.batches()) {
        yield rows.map((row) =>
          row.map((value, i) => (value === null ? null : (dates.get(i)?.valueOf(value as string) ?? value))),
        );
      }
    },
  };
}

export async function openParquet({ path, notes }: OpenRequest): Promise<DataTable> {
  const { describeParquet } = await import("../parquet/reader.js");
  const file = await describeParquet(path);
  if (file.srids.includes(0)) notes.push(NO_CODE);
  return file;
}
