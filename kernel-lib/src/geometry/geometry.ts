import { geometryText } from "./write";

/** A value of Hop's Geometry type. It keeps the text or bytes that it came as, even malformed ones. */
export class Geometry {
  constructor(
    /** WKT, EWKT, hex (E)WKB, or (E)WKB bytes. */
    readonly source: string | Uint8Array,
    /** An SRID given beside the source, as in a GeoPackage. It overrides the source's own; 0 does not. */
    readonly srid: number = 0,
  ) {}

  /** EWKT. A malformed value gives its own text, or its bytes as hex. */
  toString(): string {
    return geometryText(this);
  }

  toJSON(): string {
    return this.toString();
  }
}
