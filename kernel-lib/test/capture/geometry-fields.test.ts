import { Batch } from "../../src/columns/batch";
import { GeometryFields } from "../../src/capture/geometry-fields";
import type { Field } from "../../src/values/field";
import type { Row } from "../../src/values/value";

const HEX_POINT = "0101000020080800000000000020D6434100000000804F3241";

function found(specs: string[], rows: Row[], chosen?: number) {
  const fields = specs.map(
    (spec) => ({ name: spec.split(":")[0], type: spec.split(":")[1] ?? "String" }) as Field,
  );
  const detector = new GeometryFields(fields, chosen);
  for (let start = 0; start < rows.length; start += 1024)
    detector.observe(Batch.ofRows(rows.slice(start, start + 1024)));
  return detector.positions.map((position) => fields[position].name);
}

test("by type first, then by value whatever the name", () => {
  const row = [
    "Point Pleasant",
    "point z (1 2 3)",
    HEX_POINT,
    Buffer.from(HEX_POINT, "hex"),
    Buffer.from("PNG"),
    null,
  ];
  expect(found(["town", "lage", "hex", "blob:Binary", "photo:Binary", "native:Geometry"], [row])).toEqual([
    "native",
    "lage",
    "hex",
    "blob",
  ]);
});

test("a name counts only where it says that the field is the geometry", () => {
  expect(found(["geometry_type", "geomorphology", "the_geom"], [["Polygon", "karst", "broken"]])).toEqual([
    "the_geom",
  ]);
});

test("thousands of leading nulls hide nothing, and a stray text ranks last", () => {
  const rows = Array.from({ length: 5000 }, (_, index) => [
    index === 3 ? "POINT(0 0)" : "a remark",
    index < 4990 ? null : "POINT(1 2)",
  ]);
  expect(found(["remark", "place"], rows)).toEqual(["place", "remark"]);
  expect(found(["remark", "place"], rows, 0)).toEqual(["remark", "place"]);
});
