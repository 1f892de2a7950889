import {
  EWKB_M,
  EWKB_SRID,
  EWKB_Z,
  grouped,
  isVertexType,
  Malformed,
  PART_TYPES,
  PartReader,
  WKB_DIMENSIONS,
} from "./grammar";
import {
  hasVertices,
  type CompositePart,
  type Dimensions,
  type Part,
  type Shape,
  type VertexPart,
} from "./shape";

const OTHER_TYPES = new Map([
  [15, "PolyhedralSurface"],
  [16, "TIN"],
  [17, "Triangle"],
]);

/** The fewest bytes that a ring, and any other member, can take. */
const RING_BYTES = 4;
const MEMBER_BYTES = 9;

/** Reads ISO WKB or EWKB, or throws `Malformed`. */
export function readWkb(bytes: Uint8Array): Shape {
  return new WkbReader(new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)).read();
}

class WkbReader extends PartReader {
  private littleEndian = true;
  private srid = 0;
  private dimensions: Dimensions = "XY";

  constructor(private readonly view: DataView) {
    super();
  }

  read(): Shape {
    const root = this.geometry(1);
    if (this.remaining > 0)
      this.fail(`the geometry ends here, but the data has ${byteCount(this.remaining)} more`);
    return { srid: this.srid, dimensions: this.dimensions, root };
  }

  protected fail(problem: string, place = this.position): never {
    throw new Malformed(`Malformed WKB at byte ${place + 1}: ${problem}.`);
  }

  private geometry(depth: number): Part {
    this.countPart(depth);
    const start = this.advance(1);
    const order = this.view.getUint8(start);
    if (order > 1) this.fail(`the byte order is ${order}, not 0 or 1`, start);
    this.littleEndian = order === 1;

    const code = this.integer();
    const isoCode = code & ~(EWKB_Z | EWKB_M | EWKB_SRID);
    const type = isoCode < 4000 ? PART_TYPES[(isoCode % 1000) - 1] : undefined;
    if (!type) {
      const name = isoCode < 4000 && OTHER_TYPES.get(isoCode % 1000);
      this.fail(name ? `the type ${name} is not supported` : `${isoCode} is no geometry type`, start + 1);
    }
    const dimensions =
      WKB_DIMENSIONS[Math.floor(isoCode / 1000) | (code & EWKB_Z ? 1 : 0) | (code & EWKB_M ? 2 : 0)];
    const srid = code & EWKB_SRID ? Math.max(this.integer() | 0, 0) : 0;
    if (depth === 1) {
      this.srid = srid;
      this.dimensions = dimensions;
    } else if (srid > 0 && srid !== this.srid) {
      this.fail(`a part has the SRID ${srid}, but the whole has ${this.srid}`, start);
    }

    const stride = dimensions.length;
    const part = isVertexType(type) ? this.vertexList(type, stride) : this.memberList(type, stride, depth);
    if (dimensions !== this.dimensions && hasVertices(part)) {
      this.fail(`${dimensions} is mixed with ${this.dimensions}`, start);
    }
    return part;
  }

  private vertexList(type: VertexPart["type"], stride: number): Part {
    const start = this.position;
    const count = type === "Point" ? 1 : this.count("vertices", 8 * stride);
    this.countVertices(count);
    const { view, littleEndian } = this;
    const offset = this.advance(8 * stride * count);
    const coordinates = new Array<number>(stride * count);
    for (let i = 0; i < coordinates.length; i++)
      coordinates[i] = view.getFloat64(offset + 8 * i, littleEndian);
    return this.vertexPart(type, coordinates, stride, start);
  }

  private memberList(type: CompositePart["type"], stride: number, depth: number): Part {
    const parent: CompositePart = { type, parts: [] };
    const isPolygon = type === "Polygon";
    const count = isPolygon ? this.count("rings", RING_BYTES) : this.count("parts", MEMBER_BYTES);
    for (let i = 0; i < count; i++) {
      const start = this.position;
      if (isPolygon) this.countPart(depth + 1);
      const member = isPolygon ? this.vertexList("LineString", stride) : this.geometry(depth + 1);
      this.addMember(parent, member, stride, start);
    }
    return parent;
  }

  /** A count is believed only if the rest of the data could hold that many. */
  private count(things: string, bytesEach: number): number {
    const start = this.position;
    const count = this.integer();
    if (count * bytesEach > this.remaining) {
      this.fail(
        `it claims ${grouped(count)} ${things}, but the data ends after ${byteCount(this.remaining)}`,
        start,
      );
    }
    return count;
  }

  private integer(): number {
    return this.view.getUint32(this.advance(4), this.littleEndian);
  }

  /** Steps over some bytes, and gives the offset of the first. */
  private advance(length: number): number {
    if (length > this.remaining) this.fail(`the data ends ${byteCount(length - this.remaining)} too early`);
    this.position += length;
    return this.position - length;
  }

  private get remaining(): number {
    return this.view.byteLength - this.position;
  }
}

function byteCount(count: number): string {
  return count === 1 ? "1 byte" : `${grouped(count)} bytes`;
}
