/* eslint-disable no-restricted-globals, @typescript-eslint/no-require-imports --
   The table is large, so it loads on first use. The browser never imports this file. */

type Table = typeof import("./epsg-table");

export type Caveat = "grid" | "region" | "rough" | "unknown" | "projection" | "withdrawn" | "unchecked";

/** A horizontal system, as scripts/make-epsg-table.mjs found it when it compared proj4 with PROJ. */
export interface EpsgSystem {
  /** For proj4, with the datum shift that suits the system's area best. */
  readonly definition: string;
  /** The code of the geographic system that it is based on. */
  readonly base: number;
  readonly hasHeight: boolean;
  /** proj4 inverts its projection to a millimetre. */
  readonly hasExactProjection: boolean;
  /** EPSG lists just one datum shift to WGS 84, and the definition has it. */
  readonly hasSoleShift: boolean;
  readonly caveat?: Caveat;
}

let loaded: { systems: Map<number, string>; projections: string[]; datums: string[] } | undefined;

export function linesOf(name: keyof Table): string[] {
  return (require("./epsg-table") as Table)[name].trim().split("\n");
}

export function epsgSystem(code: number): EpsgSystem | undefined {
  loaded ??= {
    systems: new Map(linesOf("SYSTEMS").map((line) => [parseInt(line), line])),
    projections: linesOf("PROJECTIONS"),
    datums: linesOf("DATUMS"),
  };
  const line = loaded.systems.get(code);
  if (!line) return undefined;
  const [, projection, datum, base, traits = "", caveat] = line.split(",");
  return {
    definition: `${loaded.projections[Number(projection)]} ${loaded.datums[Number(datum)]}`,
    base: Number(base),
    hasHeight: traits.includes("3"),
    hasExactProjection: traits.includes("p"),
    hasSoleShift: traits.includes("s"),
    caveat: caveat as Caveat | undefined,
  };
}

/** What EPSG calls each geographic system and its datum. */
export function geographicNames(): { code: number; name: string; datum: string }[] {
  return linesOf("NAMES").map((line) => {
    const [code, name, datum] = line.split("|");
    return { code: Number(code), name, datum };
  });
}
