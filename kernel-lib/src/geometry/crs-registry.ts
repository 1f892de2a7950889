/* eslint-disable no-restricted-globals, @typescript-eslint/no-require-imports --
   The tables are megabytes, so they load on first use. The browser never imports this file. */

/** A definition that proj4 takes, with its datum shift; undefined for a code that we cannot place. */
export function crsDefinition(srid: number): string | undefined {
  const list = require("proj4-list") as Record<string, [string, string] | undefined>;
  return list[`EPSG:${srid}`]?.[1].trim() || undefined;
}
