import { InspectorError } from "../../errors";
import { sridOfPrj } from "../../geometry/crs-registry";

/** The SRID for a `crsOverride`: an EPSG code, or WKT, which gives 0 if it matches no code. */
export function sridOfOverride(crsOverride: string | undefined): number | undefined {
  if (crsOverride === undefined) return undefined;
  const srid = Number(/^(?:EPSG:)?(\d+)$/i.exec(crsOverride)?.[1] ?? sridOfPrj(crsOverride) ?? 0);
  if (srid >= 2 ** 31) throw new InspectorError(`The CRS override ${crsOverride} is no EPSG code.`);
  return srid;
}
