import { EWKB_M, EWKB_SRID, EWKB_Z } from "./grammar";
import { HOLE, LINE, Paths, POINTS, SHELL } from "./paths";

// Constants of their own, which the compiler inlines.
const SPACE = 32;
const OPEN = 40;
const CLOSE = 41;
const COMMA = 44;
const MINUS = 45;
const DOT = 46;
const ZERO = 48;
const SEMICOLON = 59;
const LETTER_M = 77;
const LETTER_Z = 90;

/** So short a value is within every limit of the ordinary reader. */
const MAX_BYTES = 2_000_000;
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const ascii = (text: string): Uint8Array => Uint8Array.from(text, (letter) => letter.charCodeAt(0));
const SRID = ascii("SRID=");
const MULTI = ascii("MULTI");
/** By their WKB codes, from 1. */
const TYPES = ["POINT", "LINESTRING", "POLYGON"].map(ascii);
const HEX_DIGITS = Int16Array.from({ length: 256 }, (_, code) => {
  const digit = parseInt(String.fromCharCode(code), 16);
  return Number.isNaN(digit) ? -256 : digit;
});

/**
 * Reads the usual spellings of points, lines, polygons and their multi forms straight from bytes, with x and y
 * right to 15 digits. It declines all else, malformed or not, and leaves that to `readGeometry`.
 */
export class QuickReader {
  readonly paths = new Paths();
  srid = 0;

  private bytes: Uint8Array = new Uint8Array(0);
  private view: DataView = new DataView(this.bytes.buffer);
  private viewed = this.bytes;
  private unhexed = new Uint8Array(1024);
  private position = 0;
  private end = 0;
  /** Numbers in a vertex; 0 while that is open. */
  private stride = 0;
  private littleEndian = true;

  /** WKT, EWKT or hex in UTF-8. */
  readText(bytes: Uint8Array, start: number, end: number): boolean {
    if (end - start > MAX_BYTES || end === start) return false;
    if (bytes[start] === ZERO) return this.readHex(bytes, start, end);
    // Every loop stops at a closing bracket, so none runs into the next value.
    if (bytes[end - 1] !== CLOSE) return false;
    this.begin(bytes, start, end);
    if (this.take(SRID)) {
      const first = this.position;
      for (let digit; (digit = bytes[this.position] - ZERO) >= 0 && digit <= 9; this.position++)
        this.srid = this.srid * 10 + digit;
      if (this.position === first || this.position > first + 9 || bytes[this.position++] !== SEMICOLON)
        return false;
    }
    const isMulti = this.take(MULTI);
    const type = this.take(TYPES[2]) ? 3 : this.take(TYPES[0]) ? 1 : this.take(TYPES[1]) ? 2 : 0;
    if (type === 0) return false;
    const extra =
      Number(this.skip(LETTER_Z)) + Number(bytes[this.position] === LETTER_M && this.skip(LETTER_M));
    if (extra > 0) this.stride = 2 + extra;
    if (!isMulti) return this.textPart(type) && this.position === end;
    if (!this.skip(OPEN)) return false;
    do if (!this.textPart(type)) return false;
    while (this.skip(COMMA));
    return this.skip(CLOSE) && this.position === end;
  }

  /** WKB or EWKB. */
  readBinary(bytes: Uint8Array, start: number, end: number): boolean {
    if (end - start > MAX_BYTES) return false;
    this.begin(bytes, start, end);
    if (this.viewed !== bytes) this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.viewed = bytes;
    const code = this.header();
    if (code & EWKB_SRID) this.srid = Math.max(0, this.integer() | 0);
    const isoCode = code & ~(EWKB_Z | EWKB_M | EWKB_SRID);
    const type = isoCode % 1000;
    if (isoCode >= 4000 || type < 1 || type > 6) return false;
    const zm = Math.floor(isoCode / 1000) | (code & EWKB_Z ? 1 : 0) | (code & EWKB_M ? 2 : 0);
    this.stride = 2 + (zm & 1) + (zm >> 1);
    if (type <= 3) return this.binaryPart(type) && this.position === end;
    const count = this.integer();
    for (let part = 0; part < count; part++) {
      if (this.header() !== (code & ~EWKB_SRID) - 3 || !this.binaryPart(type - 3)) return false;
    }
    return count > 0 && this.position === end;
  }

  private begin(bytes: Uint8Array, start: number, end: number): void {
    this.bytes = bytes;
    this.position = start;
    this.end = end;
    this.srid = this.stride = 0;
    this.paths.clear();
  }

  private readHex(bytes: Uint8Array, start: number, end: number): boolean {
    const length = (end - start) / 2;
    if (!Number.isInteger(length)) return false;
    if (this.unhexed.length < length) this.unhexed = new Uint8Array(2 * length);
    const { unhexed } = this;
    for (let i = 0; i < length; i++) {
      const byte = HEX_DIGITS[bytes[start + 2 * i]] * 16 + HEX_DIGITS[bytes[start + 2 * i + 1]];
      if (byte < 0) return false;
      unhexed[i] = byte;
    }
    return this.readBinary(unhexed, 0, length);
  }

  private take(word: Uint8Array): boolean {
    const { bytes, position } = this;
    for (let i = 0; i < word.length; i++) if (bytes[position + i] !== word[i]) return false;
    this.position += word.length;
    return true;
  }

  /** Steps over spaces, and over the character if it comes next. */
  private skip(code: number): boolean {
    const { bytes, end } = this;
    while (this.position < end && bytes[this.position] === SPACE) this.position++;
    if (this.position >= end || bytes[this.position] !== code) return false;
    this.position++;
    return true;
  }

  private textPart(type: number): boolean {
    if (type < 3) return this.textPath(type === 1 ? POINTS : LINE);
    if (!this.skip(OPEN) || !this.textPath(SHELL)) return false;
    while (this.skip(COMMA)) if (!this.textPath(HOLE)) return false;
    return this.skip(CLOSE);
  }

  private textPath(kind: number): boolean {
    if (!this.skip(OPEN)) return false;
    const { bytes, paths } = this;
    let { position } = this;
    let first = 0;
    let last: number;
    let vertices = 0;
    let code: number;
    do {
      while (bytes[position] === SPACE) position++;
      last = position;
      if (vertices++ === 0) first = position;
      let ordinates = 0;
      let x = 0;
      do {
        code = bytes[position++];
        const isNegative = code === MINUS;
        if (isNegative) code = bytes[position++];
        const digitsStart = position;
        let value = 0;
        for (; (code - ZERO) >>> 0 <= 9; code = bytes[position++]) value = value * 10 + (code - ZERO);
        if (position === digitsStart || position > digitsStart + 30) return false;
        if (code === DOT) {
          const dot = position;
          for (code = bytes[position++]; (code - ZERO) >>> 0 <= 9; code = bytes[position++])
            value = value * 10 + (code - ZERO);
          if (position - dot > POWERS_OF_TEN.length) return false;
          value /= POWERS_OF_TEN[position - dot - 1];
        }
        if (isNegative) value = -value;
        if (++ordinates === 1) x = value;
        else if (ordinates === 2) paths.addVertex(x, value);
      } while (code === SPACE);
      if (ordinates !== (this.stride ||= ordinates) || ordinates < 2 || ordinates > 4) return false;
    } while (code === COMMA);
    if (code !== CLOSE || (kind === POINTS) !== (vertices === 1)) return false;
    // A ring must end in the very text that it starts with, since long numbers are read roughly.
    if (kind >= SHELL) {
      for (; last < position - 1; first++, last++) if (bytes[first] !== bytes[last]) return false;
      if (bytes[first] !== COMMA) return false;
    }
    this.position = position;
    paths.endPath(kind);
    return true;
  }

  /** The type code, as a signed number; 0 if there is none. */
  private header(): number {
    const order = this.bytes[this.position++];
    this.littleEndian = order === 1;
    return order <= 1 ? this.integer() | 0 : 0;
  }

  /** 0 past the end, which no caller accepts. */
  private integer(): number {
    this.position += 4;
    return this.position > this.end ? 0 : this.view.getUint32(this.position - 4, this.littleEndian);
  }

  private binaryPart(type: number): boolean {
    if (type < 3) return this.binaryPath(type === 1 ? POINTS : LINE);
    const rings = this.integer();
    for (let ring = 0; ring < rings; ring++) if (!this.binaryPath(ring === 0 ? SHELL : HOLE)) return false;
    return rings > 0;
  }

  private binaryPath(kind: number): boolean {
    const count = kind === POINTS ? 1 : this.integer();
    const { view, paths, littleEndian } = this;
    const step = 8 * this.stride;
    const end = this.position + count * step;
    if (end > this.end || (kind !== POINTS && count < 2)) return false;
    const first = paths.length;
    for (let offset = this.position; offset < end; offset += step) {
      const x = view.getFloat64(offset, littleEndian);
      const y = view.getFloat64(offset + 8, littleEndian);
      if (!Number.isFinite(x + y)) return false;
      paths.addVertex(x, y);
    }
    const { xy, length } = paths;
    if (kind >= SHELL && (xy[first] !== xy[length - 2] || xy[first + 1] !== xy[length - 1])) return false;
    this.position = end;
    paths.endPath(kind);
    return true;
  }
}
