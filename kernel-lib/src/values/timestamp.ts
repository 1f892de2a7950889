const NANOS_PER_MILLI = 1_000_000n;
const NANOS_PER_SECOND = 1_000_000_000n;

/** An instant with nanoseconds. */
export class Timestamp {
  constructor(readonly epochNanos: bigint) {}

  static fromMillis(epochMillis: number): Timestamp {
    return new Timestamp(BigInt(epochMillis) * NANOS_PER_MILLI);
  }

  get nanoOfSecond(): number {
    const rest = Number(this.epochNanos % NANOS_PER_SECOND);
    return rest < 0 ? rest + 1e9 : rest;
  }

  /** Rounded towards the past. */
  get epochMillis(): number {
    const { epochNanos } = this;
    return Number((epochNanos < 0n ? epochNanos - 999_999n : epochNanos) / NANOS_PER_MILLI);
  }

  /** ISO 8601 in UTC, with three, six or nine decimals. */
  toString(): string {
    const fraction = String(this.nanoOfSecond)
      .padStart(9, "0")
      .replace(/(?<=^(\d{3})+)(000)+$/, "");
    return new Date(this.epochMillis).toISOString().replace(/\d{3}Z$/, `${fraction}Z`);
  }

  toJSON(): string {
    return this.toString();
  }
}
