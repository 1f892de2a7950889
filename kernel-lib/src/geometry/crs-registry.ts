import { epsgSystem, type Caveat } from "./epsg-systems";
import { esriSystem } from "./esri-systems";
import type { CrsSource } from "./projection";

export { sridOfPrj } from "./prj";

/** The kinds of Esri's WKT that proj4 reads as GDAL does. It misplaces polar stereographic, for one. */
const CHECKED_WKT =
  /^GEOGCS|PROJECTION\["(Transverse_Mercator|Gauss_Kruger|Lambert_Conformal_Conic|Albers|Double_Stereographic|Equal_Earth|IGAC_Plano_Cartesiano|Lambert_Azimuthal_Equal_Area|Cassini|Mollweide|Sinusoidal)"/;

const REASONS: Record<Caveat, string> = {
  grid: "its exact datum shift needs a correction grid",
  region: "its datum shift differs from place to place",
  rough: "its datum shift is not known to a metre",
  unknown: "no datum shift is known for it",
  projection: "its projection is not computed to a metre",
  withdrawn: "EPSG has withdrawn this code, and other programs read it as its replacement",
  unchecked: "this code is not among those that were checked",
};

interface Resolved {
  readonly definition?: string;
  readonly reason?: string;
}

const resolved = new Map<number, Resolved>([[0, {}]]);

/** A definition that proj4 takes, with its datum shift; undefined for a code that we cannot place. */
export function crsDefinition(srid: number): string | undefined {
  return resolve(srid).definition;
}

/** A sentence for a system that may be drawn more than a metre off. */
export function crsCaveat(srid: number): string | undefined {
  const { reason } = resolve(srid);
  return reason && `Positions in EPSG:${srid} are approximate: ${reason}.`;
}

export function registeredCrs(assumedSrid?: number): CrsSource {
  return { definitionOf: crsDefinition, caveatOf: crsCaveat, assumedSrid };
}

/** Esri's WKT, as in a .prj file. */
export function crsWkt(srid: number): string | undefined {
  return esriSystem(srid)?.wkt;
}

/** The code in 2056, "2056" or "EPSG:2056". */
export function epsgCodeOf(name: number | string): number | undefined {
  return Number(/^(?:EPSG:)?(\d{1,9})$/i.exec(String(name).trim())?.[1]) || undefined;
}

function resolve(srid: number): Resolved {
  if (!resolved.has(srid)) resolved.set(srid, checked(srid) ?? fromEsri(srid) ?? {});
  return resolved.get(srid) as Resolved;
}

function checked(srid: number): Resolved | undefined {
  const system = epsgSystem(srid);
  return system && { definition: system.definition, reason: system.caveat && REASONS[system.caveat] };
}

/** Esri's table has newer codes and its own, but no datum shifts: those come from the base system. */
function fromEsri(srid: number): Resolved | undefined {
  const system = esriSystem(srid);
  if (!system) return undefined;
  const current = checked(system.latestWkid);
  if (current || !CHECKED_WKT.test(system.wkt)) return current;
  const shift = /\+towgs84=(\S+)/.exec(epsgSystem(system.gcsWkid ?? 0)?.definition ?? "")?.[1];
  return {
    definition: shift ? system.wkt.replace(/SPHEROID\[.*?\]/, `$&,TOWGS84[${shift}]`) : system.wkt,
    reason: REASONS.unchecked,
  };
}
