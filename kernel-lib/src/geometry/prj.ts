import { distance } from "fastest-levenshtein";
import { childOf, parseCrsWkt, type WktNode } from "./crs-wkt";
import { epsgSystem, geographicNames } from "./epsg-systems";
import { esriGeographic, esriProjected, type EsriSystem } from "./esri-systems";

const LAST_EPSG_CODE = 32767;
const PROJECTED = /^PROJ(CS|CRS|ECTEDCRS)$/;
const GEOGRAPHIC = /^(BASE)?GEO(G|D|GRAPHIC|DETIC)(CS|CRS)$/;
const DATUM = /^(DATUM|ENSEMBLE)$/;
const UNIT = /UNIT$/;

/** Esri and the OGC name methods differently. The first pattern that fits gives the family. */
const METHODS = [
  /auxiliarysphere|pseudomercator/,
  /southorient/,
  /^transversemercator|gausskruger/,
  /(hotine|rectifiedskew|obliquemercator).*(center|variantb)|^obliquemercator|swiss/,
  /hotine|rectifiedskew/,
  /^mercator/,
  /^lambert(conformalconic|conicconformal)/,
  /(double|oblique)stereographic/,
  /polarstereographic|stereographic.*pole/,
  /albers/,
  /cylindricalequalarea|behrmann/,
  /cassini/,
  /krovak/,
  /polyconic/,
  /equidistantcylindrical|equirectangular|platecarree/,
];

/** The same for parameters. Others, such as Esri's switches for axes, are not compared. */
const ROLES = [/easting/, /northing/, /^scale/, /longitude|meridian/, /latitude|standardparallel/, /azimuth/];
const [SCALE, LATITUDE] = [2, 4];

/**
 * The code of a system in Esri's or the OGC's WKT. Without a code in the text, it is that of the system with the
 * same datum, projection, parameters and unit. Undefined if there is none: a name alone decides nothing.
 */
export function sridOfPrj(text: string): number | undefined {
  let system = parseCrsWkt(text);
  if (system?.keyword === "BOUNDCRS") system = system.children[0]?.children[0];
  if (system?.keyword.startsWith("COMP")) system = system.children[0];
  if (!system || !(PROJECTED.test(system.keyword) || GEOGRAPHIC.test(system.keyword))) return undefined;
  const code = statedCode(system);
  if (code) return code;
  if (GEOGRAPHIC.test(system.keyword)) return geographicCodes(system).find((code) => hasUnitOf(system, code));

  const base = childOf(system, GEOGRAPHIC);
  const bases = base ? geographicCodes(base) : [];
  const own = projectionOf(system);
  const name = plain(system.values[0]);
  // EPSG has moved some systems to a newer datum, so Esri's table and ours may differ on the base.
  const isCandidate = (known: EsriSystem): boolean =>
    bases.includes(known.gcsWkid ?? 0) ||
    bases.includes(epsgSystem(known.latestWkid)?.base ?? 0) ||
    (plain(known.name) === name && base !== undefined && hasFigureOf(base, known.gcsWkid ?? 0));
  const alike = esriProjected().filter(
    (known) => isCandidate(known) && isSame(own, projectionOf(parsed(known))),
  );
  // These differ at most in the order of their axes, so the nearest name decides.
  const rank = (known: EsriSystem): number =>
    (known.latestWkid > LAST_EPSG_CODE ? 1e9 : 0) +
    distance(plain(known.name), name) * 1e6 +
    (known.deprecated === "yes" ? 1e5 : 0) +
    known.latestWkid;
  return alike.sort((a, b) => rank(a) - rank(b))[0]?.latestWkid;
}

function statedCode(system: WktNode): number | undefined {
  const [authority, code] = childOf(system, /^(AUTHORITY|ID)$/)?.values ?? [];
  return /^(EPSG|ESRI)$/i.test(authority) && /^\d{1,9}$/.test(code) ? Number(code) : undefined;
}

/** The systems on this datum, the likeliest first. */
function geographicCodes(system: WktNode): number[] {
  const stated = statedCode(system);
  if (stated) return [stated];
  const datum = datumName(childOf(system, DATUM)?.values[0]);
  const name = plain(system.values[0]);
  const candidates = [
    ...geographicNames(),
    ...esriGeographic().map((known) => ({
      code: known.latestWkid,
      name: known.name,
      datum: /DATUM\["(.*?)"/.exec(known.wkt)?.[1],
    })),
  ].filter((known) => datumName(known.datum) === datum && hasFigureOf(system, known.code));
  const rank = (known: { code: number; name: string }): number =>
    (known.code > LAST_EPSG_CODE ? 1e8 : 0) +
    (plain(known.name) === name ? 0 : 1e7) +
    (epsgSystem(known.code)?.hasHeight ? 1e6 : 0) +
    known.code;
  return [...new Set(candidates.sort((a, b) => rank(a) - rank(b)).map(({ code }) => code))];
}

function knownGeographic(code: number): WktNode | undefined {
  const known = esriGeographic().find(({ latestWkid }) => latestWkid === code);
  return known && parsed(known);
}

/** The same size of the Earth, and Greenwich in both or in neither. */
function hasFigureOf(system: WktNode, code: number): boolean {
  const figureOf = (node?: WktNode): number[] => [
    Number(childOf(childOf(node, DATUM), /^(SPHEROID|ELLIPSOID)$/)?.values[1]),
    Math.sign(Number(childOf(node, /^PRIMEM/)?.values[1] ?? 0)),
  ];
  const [own, known] = [figureOf(system), figureOf(knownGeographic(code))];
  return Math.abs(own[0] - known[0]) < 0.01 && own[1] === known[1];
}

function hasUnitOf(system: WktNode, code: number): boolean {
  return isNear(unitOf(system), unitOf(knownGeographic(code)));
}

function unitOf(system: WktNode | undefined): number {
  return Number((childOf(system, UNIT) ?? childOf(childOf(system, /^AXIS$/), UNIT))?.values[1]);
}

interface Projection {
  readonly method: number | string;
  /** The unit, then by role the distinct values that are not the default, ascending. */
  readonly numbers: number[][];
}

function projectionOf(system: WktNode): Projection {
  const conversion = childOf(system, /^CONVERSION$/) ?? system;
  // GDAL writes Web Mercator as a plain Mercator with a remark.
  const isWeb = /\+a=6378137 \+b=6378137/.test(childOf(system, /^EXTENSION$/)?.values[1] ?? "");
  const name = isWeb ? "pseudomercator" : plain(childOf(conversion, /^(PROJECTION|METHOD)$/)?.values[0]);
  const roles = ROLES.map(() => new Set<number>());
  for (const { keyword, values } of conversion.children) {
    const role = keyword === "PARAMETER" ? ROLES.findIndex((pattern) => pattern.test(plain(values[0]))) : -1;
    const value = Number(values[1]);
    const isDefault = value === (role === SCALE ? 1 : 0) || (role === LATITUDE && Math.abs(value) === 90);
    if (role >= 0 && !isDefault) roles[role].add(value);
  }
  const family = METHODS.findIndex((pattern) => pattern.test(name));
  return {
    method: family < 0 ? name : family,
    numbers: [[unitOf(system)], ...roles.map((values) => [...values].sort((a, b) => a - b))],
  };
}

function isSame(a: Projection, b: Projection): boolean {
  const agree = (values: number[], role: number): boolean =>
    values.length === b.numbers[role].length && values.every((value, i) => isNear(value, b.numbers[role][i]));
  return a.method === b.method && a.numbers.every(agree);
}

function isNear(a: number, b: number): boolean {
  return Math.abs(a - b) <= 2e-8 * Math.abs(b);
}

function parsed(known: EsriSystem): WktNode {
  return parseCrsWkt(known.wkt) as WktNode;
}

function plain(name = ""): string {
  return name.toLowerCase().replace(/[^a-z\d+]/g, "");
}

function datumName(name = ""): string {
  return plain(name.replace(/^D_|[ _]ensemble$/i, ""));
}
