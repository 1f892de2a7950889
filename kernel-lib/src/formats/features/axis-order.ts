import { esriSystem } from "../../geometry/esri-systems";

const answers = new Map<number, boolean>();

/** Whether EPSG lists the northing or the latitude of a system first. */
export function isNorthFirst(srid: number): boolean {
  if (!answers.has(srid)) {
    const ownAxes =
      esriSystem(srid)
        ?.wkt2?.split(/\bCS\[/)
        .at(-1) ?? "";
    answers.set(srid, /^[^"]*"(Northing|Latitude)/.test(ownAxes));
  }
  return answers.get(srid)!;
}
