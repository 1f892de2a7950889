export const LOST_TITLE = "Lost rows";
export const MULTIPLIED_TITLE = "Multiplied rows";

/** The findings that hold rows of a stream, by title: how many fields of their own follow the stream's. */
export const OWN_FIELD_COUNTS: ReadonlyMap<string, number> = new Map([
  [LOST_TITLE, 2],
  [MULTIPLIED_TITLE, 3],
]);

/** For the method "traceCode" of the panel "rows", which answers with `Code`. */
export interface TraceCodeParams {
  layer: string;
  row: number;
}
