import proj4 from "proj4";
import { Refusal } from "../../../errors";
import { type EpsgSystem, epsgSystem } from "../../../geometry/epsg-systems";
import type { Project } from "../../../geometry/flatten";
import { degreesPerUnit } from "../../../geometry/projection";
import { DataError } from "./data-errors";

const [WGS84, ETRS89] = [4326, 4258];

export function horizontalSystem(code: number): EpsgSystem {
  const system = epsgSystem(code);
  if (system?.hasHeight)
    throw new DataError("GR_UNSUPPORTED_CRS_DIMENSION", `EPSG:${code} is not two-dimensional.`);
  if (system) return system;
  // Hop's list of codes is newer than ours, and EPSG's codes lie in this range.
  if (code >= 1024 && code <= 32767) throw new Refusal(`Reprojecting with EPSG:${code} is not supported.`);
  throw new DataError("GR_UNKNOWN_EPSG", `There is no system EPSG:${code}.`);
}

/**
 * Refuses where the result depends on a choice: EPSG often lists several shifts between two datums, metres
 * apart, and we cannot know which one Hop's library takes.
 */
export function reprojection(fromCode: number, toCode: number): Project {
  const [from, to] = [horizontalSystem(fromCode), horizontalSystem(toCode)];
  if (fromCode === toCode) return (x, y) => [x, y];
  const refusal = (reason: string): Refusal =>
    new Refusal(`Reprojecting from EPSG:${fromCode} to EPSG:${toCode} is not supported: ${reason}.`);
  if (!from.hasExactProjection || !to.hasExactProjection)
    throw refusal("we cannot compute that projection to a millimetre");
  const isOneDatum = from.base === to.base;
  const isGlobal = ({ base }: EpsgSystem): boolean => base === WGS84 || base === ETRS89;
  if (!isOneDatum && !(from.hasSoleShift && to.hasSoleShift && (isGlobal(from) || isGlobal(to))))
    throw refusal("EPSG has no single shift between their datums, so our result could be metres from Hop's");

  const [leaving, arriving] = [from, to].map(({ definition }) =>
    proj4(isOneDatum ? definition.replace(/ \+towgs84=\S+/, "") : definition, "WGS84"),
  );
  const [fromUnit, toUnit] = [degreesPerUnit(from.definition), degreesPerUnit(to.definition)];
  return (x, y) => {
    try {
      const place = leaving.forward([x * fromUnit, y * fromUnit], true);
      const [toX, toY] = Math.abs(place[1]) <= 90 ? arriving.inverse(place, true) : [];
      if (Number.isFinite(toX) && Number.isFinite(toY)) return [toX / toUnit, toY / toUnit];
    } catch {
      // proj4 throws for some places that it cannot project, and gives NaN for others.
    }
    throw new DataError("GR_TRANSFORM_FAILED", `The position ${x} ${y} has no place in EPSG:${toCode}.`);
  };
}
