/** From the weakest to the strongest. */
export const USE_KINDS = ["reads", "decides", "renames", "makes", "writes", "unknown"] as const;
export type UseKind = (typeof USE_KINDS)[number];

/** A place that reads or writes a field, or one made from it. */
export interface FieldUse {
  file: string;
  /** A transform or an action. Empty for a whole file. */
  step: string;
  /** Its name there. "*" stands for any. */
  field: string;
  use: UseKind;
  /** The fields on the way that it is made from. */
  from: string[];
  /** The table, file or variable that is read or written. */
  storage?: string;
  /** False if the way to it leads through something that we cannot read. */
  isCertain: boolean;
  /** What we cannot read. */
  note?: string;
}

/** A step, or with `storage` a table, a file or a variable. */
export interface UseStop {
  file: string;
  name: string;
  storage?: "table" | "file" | "variable";
  fields: string[];
  use?: UseKind;
}

/** The stops on a field's way. A link has the positions of two. */
export interface UseGraph {
  stops: UseStop[];
  links: { from: number; to: number; isCertain: boolean }[];
}

/** Within one pipeline: the transforms and hops that a field comes through, and that it or one made from it reaches. */
export interface FieldWay {
  field: string;
  transforms: string[];
  hops: { from: string; to: string }[];
}
