import type { VectorDataset } from "../vector-sources/vector-source";

export interface GisRequest {
  readonly path: string;
  readonly geometryField: string;
  readonly encoding: string | undefined;
  readonly table: string | undefined;
  readonly timeZone: string;
}

/** How GIS File Input reads one format, before its geometry is forced and its rows are limited. */
export type GisSource = (request: GisRequest) => VectorDataset;
