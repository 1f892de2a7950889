import { InspectorError } from "../errors";

/** A decimal that keeps its scale, as Java's does: 1.50 equals 1.5 but prints differently. */
export class BigDecimal {
  /** The value is `unscaled` × 10^-`scale`. */
  constructor(
    readonly unscaled: bigint,
    readonly scale: number,
  ) {}

  static parse(text: string): BigDecimal {
    const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,9}))?$/.exec(text);
    if (!match) throw new InspectorError(`"${text}" is not a decimal number`);
    const [, sign, whole, fraction = "", exponent = "0"] = match;
    return new BigDecimal(BigInt(sign + whole + fraction), fraction.length - Number(exponent));
  }

  compare(other: BigDecimal): number {
    const scale = Math.max(this.scale, other.scale);
    const left = this.unscaled * 10n ** BigInt(scale - this.scale);
    const right = other.unscaled * 10n ** BigInt(scale - other.scale);
    return left < right ? -1 : left > right ? 1 : 0;
  }

  /** Text that `parse` turns back into the same digits and scale. */
  toString(): string {
    const sign = this.unscaled < 0n ? "-" : "";
    const digits = String(this.unscaled < 0n ? -this.unscaled : this.unscaled);
    if (this.scale === 0) return sign + digits;
    if (this.scale < 0 || this.scale > digits.length + 100) {
      return `${sign}${digits}E${this.scale < 0 ? "+" : ""}${-this.scale}`;
    }
    const padded = digits.padStart(this.scale + 1, "0");
    return `${sign}${padded.slice(0, -this.scale)}.${padded.slice(-this.scale)}`;
  }

  toJSON(): string {
    return this.toString();
  }
}
