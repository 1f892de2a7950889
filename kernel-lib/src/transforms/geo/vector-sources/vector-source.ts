import type { ConfigureContext } from "../../../engine/transform";
import type { XmlElement } from "../../../pipeline/xml";
import type { Field } from "../../../values/field";
import type { Row } from "../../../values/value";

/** The Vector Reader's options that every format has, with their variables resolved. */
export interface VectorRequest {
  readonly path: string;
  /** Undefined for the first layer. */
  readonly layerName: string | undefined;
  /** Undefined to keep the name that the file gives. */
  readonly geometryField: string | undefined;
  /** Labels the geometry, without reprojecting it; 0 is unknown. Undefined for the file's own. */
  readonly srid: number | undefined;
}

/** How the Vector Reader reads one format. It takes that format's own options from the settings. */
export type VectorSource = (
  request: VectorRequest,
  settings: XmlElement,
  context: ConfigureContext,
) => VectorDataset;

export interface VectorDataset {
  /** Every file that the rows depend on. */
  files(): string[];
  /** Leaves nothing open. */
  describe(): Promise<{ fields: readonly Field[]; batches(): AsyncIterable<readonly Row[]> }>;
}
