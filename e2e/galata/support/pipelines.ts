import { XMLBuilder } from "fast-xml-parser";

/** A pipeline whose "Source" is a DataGrid. A field is "name:Type" or "name:Type:mask". */
export function gridPipeline(fields: string[], lines: (string | number | null)[][]) {
  const field = fields.map((spec) => {
    const [, name, type, format] = /^(.*?):(\w+)(?::(.*))?$/.exec(spec)!;
    return { name, type, format };
  });
  const line = lines.map((items) => ({ item: items.map((item) => item ?? "") }));
  const transform = { name: "Source", type: "DataGrid", copies: 1, fields: { field }, data: { line } };
  return new XMLBuilder().build({ pipeline: { info: { name: "test" }, order: "", transform } });
}

/** Points numbered from 1, on a lattice of 50 per line in LV95. */
export function latticePipeline(count: number) {
  const lines = Array.from({ length: count }, (_, index) => {
    const [x, y] = [2_600_000 + (index % 50) * 100, 1_200_000 + Math.floor(index / 50) * 100];
    return [index + 1, `point ${index + 1}`, `SRID=2056;POINT(${x} ${y})`];
  });
  return gridPipeline(["id:Integer", "name:String", "geometry:String"], lines);
}

export function inspectCell(file: string, rest = '"Source"', options = "{}") {
  return `inspect(await loadPipeline("${file}", ${options}), ${rest})`;
}

/** A pipeline whose "Source" gives a row every 10 ms, for ever. */
export function endlessPipeline() {
  const transform = {
    ...{ name: "Source", type: "RowGenerator", copies: 1, never_ending: "Y", interval_in_ms: 10 },
    ...{ row_time_field: "now", last_time_field: "before" },
    fields: { field: { name: "name", type: "String", nullif: "a" } },
  };
  return new XMLBuilder().build({ pipeline: { info: { name: "test" }, order: "", transform } });
}
