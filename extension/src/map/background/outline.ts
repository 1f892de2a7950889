import Feature from "ol/Feature";
import Polygon from "ol/geom/Polygon";
import { fromLonLat } from "ol/proj";
import { feature } from "topojson-client";
import atlas from "world-atlas/countries-50m.json";
import { WORLD_WIDTH } from "../frame";

/** The atlas is drawn on a sphere, where a ring may step from 180° to -180° or go round a pole. */
function planarRing(ring: number[][]): number[][] {
  let previous = ring[0][0];
  const unwrapped = ring.map(([longitude, latitude]) => {
    previous = longitude + 360 * Math.round((previous - longitude) / 360);
    return [previous, latitude];
  });
  if (Math.abs(previous - ring[0][0]) > 180) unwrapped.push([previous, -90], [ring[0][0], -90], ring[0]);
  return unwrapped.map((position) => fromLonLat(position));
}

function countryPolygons(): Polygon[] {
  return feature(atlas, atlas.objects.countries)
    .features.flatMap(({ geometry }) => {
      if (geometry.type === "Polygon") return [geometry.coordinates];
      return geometry.type === "MultiPolygon" ? geometry.coordinates : [];
    })
    .flatMap((rings) => {
      const polygon = new Polygon(rings.map(planarRing));
      const [west, , east] = polygon.getExtent();
      const overhang = east > WORLD_WIDTH / 2 + 1 ? -1 : west < -WORLD_WIDTH / 2 - 1 ? 1 : 0;
      if (overhang === 0) return [polygon];
      const copy = polygon.clone();
      copy.translate(overhang * WORLD_WIDTH, 0);
      return [polygon, copy];
    });
}

/** Natural Earth's countries at 1:50 million, in Web Mercator. All maps share them. */
export const countries: Feature[] = countryPolygons().map((polygon) => new Feature(polygon));
