import { fromLonLat } from "ol/proj";
import type { Extent } from "../../../kernel-lib/src/geometry/shape";
import { OPEN_STREET_MAP, SWISSTOPO, tileServices } from "../../src/map/background/tile-services";

function extent(west: number, south: number, east: number, north: number) {
  return [...fromLonLat([west, south]), ...fromLonLat([east, north])] as Extent;
}

test.each([
  ["Bern", extent(7.4, 46.9, 7.5, 47), [SWISSTOPO]],
  ["Switzerland in a wide map", extent(4, 45.6, 12.5, 48), [OPEN_STREET_MAP, SWISSTOPO]],
  ["Milan", extent(9.1, 45.42, 9.3, 45.5), [OPEN_STREET_MAP]],
  ["Europe", extent(-12, 35, 28, 57), [OPEN_STREET_MAP]],
])("the automatic background over %s", (_place, view, services) => {
  expect(tileServices({ kind: "auto" }, view)).toEqual(services);
  expect(tileServices({ kind: "none" }, view)).toEqual([]);
});
