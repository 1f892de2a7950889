/* eslint-disable no-restricted-globals, @typescript-eslint/no-require-imports --
   The tables are megabytes, so they load on first use. The browser never imports this file. */

interface EsriSystem {
  latestWkid: number;
  /** The geographic system that a projected one is based on. */
  gcsWkid?: number;
  wkt: string;
}

/** We have no correction grids, so these datums get EPSG's shift for their main area instead. */
const SHIFT_FOR_GRID: readonly [RegExp, string][] = [
  [/\+datum=NAD27/, "+ellps=clrk66 +towgs84=-8,160,176"],
  [/\+datum=potsdam/, "+ellps=bessel +towgs84=598.1,73.7,418.2,0.202,0.045,-2.455,6.7"],
  // Its definitions have the shift beside the grid.
  [/\+nadgrids=nzgd2kgrid0005\.gsb /, ""],
];

/** The kinds of Esri's WKT that proj4 reads as GDAL does. It misplaces polar stereographic, for one. */
const CHECKED_WKT =
  /^GEOGCS|PROJECTION\["(Transverse_Mercator|Gauss_Kruger|Lambert_Conformal_Conic|Albers|Double_Stereographic|Equal_Earth|IGAC_Plano_Cartesiano)"/;
const GEOCENTRIC_ELLIPSOID = /SPHEROID\["(GRS_1980|WGS_1984|CGCS2000)"/;

const definitions = new Map<number, string | undefined>();

/** A definition that proj4 takes, with its datum shift; undefined for a code that we cannot place. */
export function crsDefinition(srid: number): string | undefined {
  if (srid > 0 && !definitions.has(srid)) definitions.set(srid, listed(srid) ?? fromEsri(srid));
  return definitions.get(srid);
}

function listed(srid: number): string | undefined {
  const list = require("proj4-list") as Record<string, [string, string] | undefined>;
  const definition = list[`EPSG:${srid}`]?.[1] ?? "";
  if (definition.includes("+proj=geocent")) return undefined;
  return (
    SHIFT_FOR_GRID.reduce((text, [grid, shift]) => text.replace(grid, shift), definition).trim() || undefined
  );
}

/** Esri's table has the newer codes, but no datum shifts: those come from the base system in the list. */
function fromEsri(srid: number): string | undefined {
  const { lookup } = require("@esri/proj-codes") as { lookup(code: number): EsriSystem | undefined };
  const system = lookup(srid);
  if (!system) return undefined;
  const current = listed(system.latestWkid);
  if (current || !CHECKED_WKT.test(system.wkt)) return current;
  const shift = /\+towgs84=(\S+)/.exec(listed(system.gcsWkid ?? 0) ?? "")?.[1];
  if (shift) return system.wkt.replace(/SPHEROID\[.*?\]/, `$&,TOWGS84[${shift}]`);
  return GEOCENTRIC_ELLIPSOID.test(system.wkt) ? system.wkt : undefined;
}

/** The WKT for a .prj file, in Esri's dialect; undefined for a code that we do not know. */
export function crsWkt(srid: number): string | undefined {
  const { lookup } = require("@esri/proj-codes") as { lookup(code: number): EsriSystem | undefined };
  return srid > 0 ? lookup(srid)?.wkt : undefined;
}

/** The EPSG code that a .prj file's WKT names, or whose WKT in Esri's table has the same name and numbers. */
export function sridOfPrj(wkt: string): number | undefined {
  const named = /(?:AUTHORITY|ID)\["EPSG",\s*"?(\d+)"?\]\s*\]\s*$/i.exec(wkt)?.[1];
  if (named) return Number(named);
  const nameOf = (text: string): string | undefined => /"([^"]*)"/.exec(text)?.[1].toLowerCase();
  const numbersOf = (text: string): string =>
    [...text.matchAll(/,\s*(-?[\d.]+)/g)]
      .map(([, number]) => Number(number).toPrecision(9))
      .sort()
      .join();
  const [name, numbers] = [nameOf(wkt), numbersOf(wkt)];
  const systems = [
    require("@esri/proj-codes/pe_list_geogcs.json").GeographicCoordinateSystems,
    require("@esri/proj-codes/pe_list_projcs.json").ProjectedCoordinateSystems,
  ].flat() as EsriSystem[];
  return systems.find((system) => nameOf(system.wkt) === name && numbersOf(system.wkt) === numbers)
    ?.latestWkid;
}
