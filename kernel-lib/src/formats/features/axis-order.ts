const answers = new Map<number, boolean>();

/** Whether EPSG lists the northing or the latitude of a system first. */
export function isNorthFirst(srid: number): boolean {
  if (!answers.has(srid)) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- The table is megabytes, so it loads on first use.
    const { lookup } = require("@esri/proj-codes") as { lookup(code: number): { wkt2?: string } | undefined };
    const ownAxes =
      lookup(srid)
        ?.wkt2?.split(/\bCS\[/)
        .at(-1) ?? "";
    answers.set(srid, /^[^"]*"(Northing|Latitude)/.test(ownAxes));
  }
  return answers.get(srid)!;
}
