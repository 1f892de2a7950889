import { crsDefinition } from "../../../kernel-lib/src/geometry/crs-registry";
import { definitionOf, sridOf } from "../../src/map/background/service-projection";

test.each([
  ["EPSG:2056", 2056],
  ["urn:ogc:def:crs:EPSG:6.18:3:3857", 3857],
  ["urn:ogc:def:crs:EPSG::900913", 3857],
  ["http://www.opengis.net/def/crs/EPSG/0/25832", 25832],
  ["urn:ogc:def:crs:OGC:1.3:CRS84", 4326],
  ["IGNF:LAMB93", null],
])("a WMTS names the system %s", (name, srid) => expect(sridOf(name)).toBe(srid));

test("a background is placed by the same definitions as the rows", async () => {
  for (const srid of [2000, 2056, 2263, 4258, 25832])
    expect(await definitionOf(srid)).toBe(crsDefinition(srid));
  expect(await definitionOf(999_999)).toBeNull();
});
