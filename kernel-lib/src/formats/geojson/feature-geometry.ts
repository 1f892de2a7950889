import { isNorthFirst } from "../features/esri-record";
import { namesEpsg, sridOfReference } from "./crs";
import { isObject, type JsonObject } from "./document";
import type { PositionLayout } from "./geometry";

export const JSON_FG = "http://www.opengis.net/spec/json-fg-1/1.0/conf/";

/** How the positions of a JSON-FG `place` are to be read. */
export function placeLayout(coordRefSys: unknown, measures: unknown): PositionLayout {
  return {
    measured: isObject(measures) && measures.enabled === true,
    northFirst: namesEpsg(coordRefSys) && isNorthFirst(sridOfReference(coordRefSys) ?? 0),
  };
}

/** The first of the objects that has the member, from the geometry out to the collection. */
export function inherited(name: string, ...holders: unknown[]): unknown {
  return holders.find((holder): holder is JsonObject => isObject(holder) && name in holder)?.[name];
}
