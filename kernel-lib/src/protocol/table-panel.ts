import type { View } from "./view";

export interface ExportParams {
  layer: string;
  view: View;
  /** The columns in sight. */
  fields: number[];
  geometryField?: number;
  /** From the kernel's folder. */
  file: string;
  replace: boolean;
}

/** Null if the file is there, and may not be replaced. */
export type ExportAnswer = { path: string; rows: number; notes: string[] } | null;

/** For the methods "traceCode" and "explainCode" of the panel "rows", which answer with `Code`. */
export interface RowCodeParams {
  layer: string;
  row: number;
  /** The field to explain. */
  field?: number;
}
