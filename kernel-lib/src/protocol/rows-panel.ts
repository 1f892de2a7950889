/** For the methods "traceCode" and "explainCode" of the panel "rows", which answer with `Code`. */
export interface RowCodeParams {
  layer: string;
  row: number;
  /** The field to explain. */
  field?: number;
}
