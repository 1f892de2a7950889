import { type Geos, loadGeos } from "./geos";

export type Jts = typeof import("./jts");

export interface Libraries {
  readonly jts: Jts;
  readonly geos: Geos;
}

export async function loadLibraries(): Promise<Libraries> {
  const [jts, geos] = await Promise.all([import("./jts.js"), loadGeos()]);
  return { jts, geos };
}
