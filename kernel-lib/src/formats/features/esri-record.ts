/** A coordinate system as Esri's own table has it, with what the file formats need beyond its WKT. */
export interface EsriRecord {
  readonly latestWkid: number;
  readonly gcsWkid?: number;
  readonly description: string;
  readonly authority: string;
  readonly wkt: string;
  readonly wkt2?: string;
}

const records = new Map<number, EsriRecord | undefined>();

export function esriRecord(code: number): EsriRecord | undefined {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The table is megabytes, so it loads on first use.
  const { lookup } = require("@esri/proj-codes") as { lookup(code: number): EsriRecord | undefined };
  if (!records.has(code)) records.set(code, lookup(code));
  return records.get(code);
}

/** Whether EPSG lists the northing or the latitude of a system first. */
export function isNorthFirst(srid: number): boolean {
  const ownAxes =
    esriRecord(srid)
      ?.wkt2?.split(/\bCS\[/)
      .at(-1) ?? "";
  return /^[^"]*"(Northing|Latitude)/.test(ownAxes);
}
