/* eslint-disable no-restricted-globals, @typescript-eslint/no-require-imports --
   The tables are megabytes, so they load on first use. The browser never imports this file. */

export interface EsriSystem {
  readonly wkid: number;
  readonly latestWkid: number;
  /** The geographic system that a projected one is based on. */
  readonly gcsWkid?: number;
  readonly name: string;
  readonly wkt: string;
  readonly authority: string;
  readonly deprecated: string;
}

export function esriGeographic(): readonly EsriSystem[] {
  return (require("@esri/proj-codes/pe_list_geogcs.json") as Record<string, EsriSystem[]>)
    .GeographicCoordinateSystems;
}

export function esriProjected(): readonly EsriSystem[] {
  return (require("@esri/proj-codes/pe_list_projcs.json") as Record<string, EsriSystem[]>)
    .ProjectedCoordinateSystems;
}

export function esriSystem(code: number): EsriSystem | undefined {
  const hasCode = ({ wkid, latestWkid }: EsriSystem): boolean => wkid === code || latestWkid === code;
  return esriGeographic().find(hasCode) ?? esriProjected().find(hasCode);
}
