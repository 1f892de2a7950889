import { InspectorError, Refusal } from "../errors";
import type { RoundingType } from "./field";
import { doubleText, wholeToLong } from "./java-numbers";
import { divideRounding, magnitude } from "./rounding";

/** An exponent never makes us write out more digits than this. PostgreSQL's longest number fits. */
const MOST_DIGITS = 150_000;

export function checkDigitCount(count: number): void {
  if (count > MOST_DIGITS) throw new Refusal(`A number of more than ${MOST_DIGITS} digits is not supported`);
}

const SMALL_POWERS = Array.from({ length: 64 }, (_, exponent) => 10n ** BigInt(exponent));

/** Up to so many digits, a decimal and its power of ten are exact doubles, so one division rounds correctly. */
export const EXACT_DIGITS = 15;
export const POWERS_OF_TEN = Float64Array.from(SMALL_POWERS.slice(0, EXACT_DIGITS + 1), Number);

function shifted(value: bigint, places: number): bigint {
  if (places === 0 || value === 0n) return value;
  checkDigitCount(places);
  return value * (SMALL_POWERS[places] ?? 10n ** BigInt(places));
}

/** A decimal that keeps its scale, as Java's does: 1.50 equals 1.5 but prints differently. */
export class BigDecimal {
  /** The value is `unscaled` × 10^-`scale`. */
  constructor(
    readonly unscaled: bigint,
    readonly scale: number,
  ) {}

  static parse(text: string): BigDecimal {
    const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/.exec(text);
    if (!match) throw new InspectorError(`"${text}" is not a decimal number`);
    const [, sign, whole, fraction = "", exponent = "0"] = match;
    return scaled(BigInt(sign + whole + fraction), fraction.length - Number(exponent));
  }

  static fromBigInt(value: bigint): BigDecimal {
    return new BigDecimal(value, 0);
  }

  /** Java's BigDecimal.valueOf: the digits that the double prints, so 1 gives 1.0. */
  static fromDouble(value: number): BigDecimal {
    const short = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7 && BigDecimal.shortOf(value, 1);
    return short || BigDecimal.parse(doubleText(value));
  }

  /** The decimal with the least scale that reads as this double, if it has few digits. */
  static shortOf(value: number, leastScale = 0): BigDecimal | undefined {
    for (let scale = leastScale; scale <= EXACT_DIGITS; scale++) {
      const digits = Math.round(value * POWERS_OF_TEN[scale]);
      if (!(Math.abs(digits) < POWERS_OF_TEN[EXACT_DIGITS])) break;
      if (digits / POWERS_OF_TEN[scale] === value) return new BigDecimal(wholeToLong(digits), scale);
    }
    return undefined;
  }

  /** Java's `new BigDecimal(double)`: 0.1 gives 0.1000000000000000055511151231257827… */
  static fromDoubleExactly(value: number): BigDecimal {
    if (!Number.isFinite(value)) throw new InspectorError(`"${value}" is not a decimal number`);
    let scale = 0;
    for (; !Number.isInteger(value); scale++) value *= 2;
    return new BigDecimal(BigInt(value) * 5n ** BigInt(scale), scale);
  }

  get sign(): number {
    return this.unscaled < 0n ? -1 : this.unscaled > 0n ? 1 : 0;
  }

  /** The number of digits in `unscaled`. */
  get precision(): number {
    const size = Math.abs(Number(this.unscaled));
    if (size >= 1e15) return String(magnitude(this.unscaled)).length;
    let count = 1;
    for (let power = 10; power <= size; power *= 10) count++;
    return count;
  }

  compare(other: BigDecimal): number {
    if (this.sign !== other.sign || this.sign === 0) return Math.sign(this.sign - other.sign);
    if (Math.abs(this.scale - other.scale) >= SMALL_POWERS.length) {
      const orders = this.precision - this.scale - (other.precision - other.scale);
      if (orders !== 0) return Math.sign(orders) * this.sign;
    }
    return this.subtract(other).sign;
  }

  negate(): BigDecimal {
    return new BigDecimal(-this.unscaled, this.scale);
  }

  abs(): BigDecimal {
    return this.unscaled < 0n ? this.negate() : this;
  }

  add(other: BigDecimal): BigDecimal {
    const scale = Math.max(this.scale, other.scale);
    return new BigDecimal(this.unscaledAt(scale) + other.unscaledAt(scale), scale);
  }

  subtract(other: BigDecimal): BigDecimal {
    return this.add(other.negate());
  }

  multiply(other: BigDecimal): BigDecimal {
    return scaled(this.unscaled * other.unscaled, this.scale + other.scale);
  }

  /**
   * Java's divide with a MathContext: to `precision` significant digits. With 0 the quotient is exact,
   * and one that never ends is an error.
   */
  divide(divisor: BigDecimal, precision = 0, mode: RoundingType = "half_up"): BigDecimal {
    checkDivisor(divisor);
    const preferredScale = this.scale - divisor.scale;
    if (this.sign === 0) return scaled(0n, preferredScale);
    // A quotient that ends has at most this many digits.
    const digits = precision || this.precision + 4 * divisor.precision;
    const leading = (value: BigDecimal): BigDecimal =>
      new BigDecimal(magnitude(value.unscaled), value.precision);
    const order = this.precision - divisor.precision + (leading(this).compare(leading(divisor)) >= 0 ? 1 : 0);
    const quotient = this.divideToScale(divisor, preferredScale + digits - order, mode).round(digits, mode);
    if (quotient.multiply(divisor).compare(this) === 0) return quotient.withoutZerosDownTo(preferredScale);
    if (precision === 0) throw new InspectorError(`${this} / ${divisor} has no exact decimal result`);
    return quotient;
  }

  /** Divides to a given number of decimals. */
  divideToScale(divisor: BigDecimal, scale: number, mode: RoundingType): BigDecimal {
    checkDivisor(divisor);
    const places = scale + divisor.scale - this.scale;
    // Past the dividend's own digits, further places change no rounding.
    const divisorPlaces = Math.min(Math.max(-places, 0), this.precision + 1);
    const dividend = shifted(this.unscaled, Math.max(places, 0));
    return scaled(divideRounding(dividend, shifted(divisor.unscaled, divisorPlaces), mode), scale);
  }

  /** What is left after taking out the whole quotient. It has the sign of this number. */
  remainder(divisor: BigDecimal): BigDecimal {
    const whole = this.divideToScale(divisor, 0, "down");
    const scale = this.scale - divisor.scale;
    const quotient = scale >= 0 ? whole.setScale(scale) : whole.withoutZerosDownTo(scale);
    return this.subtract(quotient.multiply(divisor));
  }

  setScale(scale: number, mode: RoundingType = "unnecessary"): BigDecimal {
    return scale === this.scale ? this : this.divideToScale(ONE, scale, mode);
  }

  /** To `precision` significant digits; 0 keeps them all. */
  round(precision: number, mode: RoundingType = "half_up"): BigDecimal {
    const excess = this.precision - precision;
    if (precision === 0 || excess <= 0) return this;
    return this.setScale(this.scale - excess, mode).round(precision, mode);
  }

  stripTrailingZeros(): BigDecimal {
    return this.sign === 0 ? new BigDecimal(0n, 0) : this.withoutZerosDownTo(-Infinity);
  }

  toDouble(): number {
    const digits = Number(this.unscaled);
    if (Number.isSafeInteger(digits) && this.scale >= 0 && this.scale <= EXACT_DIGITS)
      return digits / POWERS_OF_TEN[this.scale];
    return Number(`${this.unscaled}e${-this.scale}`) || (this.sign < 0 ? -0 : 0);
  }

  /** Cuts the fraction. */
  toBigInt(): bigint {
    return this.setScale(0, "down").unscaled;
  }

  /** Java's longValue: the lowest 64 bits of the whole part. */
  toLong(): bigint {
    return this.scale <= -64 ? 0n : BigInt.asIntN(64, this.toBigInt());
  }

  /** Text that `parse` turns back into the same digits and scale. */
  toString(): string {
    const sign = this.unscaled < 0n ? "-" : "";
    const digits = String(magnitude(this.unscaled));
    if (this.scale === 0) return sign + digits;
    if (this.scale < 0 || this.scale > digits.length + 100) {
      return `${sign}${digits}E${this.scale < 0 ? "+" : ""}${-this.scale}`;
    }
    const padded = digits.padStart(this.scale + 1, "0");
    return `${sign}${padded.slice(0, -this.scale)}.${padded.slice(-this.scale)}`;
  }

  /** Java's toString, which writes 1.2E+3 and 1E-7. */
  toJavaString(): string {
    const digits = String(magnitude(this.unscaled));
    const exponent = digits.length - 1 - this.scale;
    if (this.scale >= 0 && exponent >= -6) return this.toString();
    const mantissa = digits.length > 1 ? `${digits[0]}.${digits.slice(1)}` : digits;
    return `${this.sign < 0 ? "-" : ""}${mantissa}E${exponent < 0 ? "" : "+"}${exponent}`;
  }

  toJSON(): string {
    return this.toString();
  }

  private unscaledAt(scale: number): bigint {
    return shifted(this.unscaled, scale - this.scale);
  }

  private withoutZerosDownTo(lowestScale: number): BigDecimal {
    if (this.scale <= lowestScale) return this;
    if (this.sign === 0) return new BigDecimal(0n, lowestScale);
    if (this.unscaled % 10n !== 0n) return this;
    const digits = String(this.unscaled);
    let zeros = 0;
    while (this.scale - zeros > lowestScale && digits[digits.length - 1 - zeros] === "0") zeros++;
    return zeros === 0 ? this : new BigDecimal(BigInt(digits.slice(0, -zeros)), this.scale - zeros);
  }
}

const ONE = new BigDecimal(1n, 0);

/** Java's scale is a 32-bit number. */
function scaled(unscaled: bigint, scale: number): BigDecimal {
  if (scale !== (scale | 0)) throw new InspectorError("The exponent of the number is out of range");
  return new BigDecimal(unscaled, scale | 0);
}

function checkDivisor(divisor: BigDecimal): void {
  if (divisor.sign === 0) throw new InspectorError("Division by zero");
}
