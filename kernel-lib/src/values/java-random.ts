const HALF = 2 ** 24;
/** The generator's multiplier, in halves. */
const [HIGH_FACTOR, LOW_FACTOR] = [0x5de, 0xece66d];

/** The sequence of java.util.Random. Its 48 bits are kept in halves, whose products a double holds exactly. */
export class JavaRandom {
  private high: number;
  private low: number;

  /** `seed` is a 32-bit integer. */
  constructor(seed: number) {
    this.high = ((seed >> 24) ^ HIGH_FACTOR) & (HALF - 1);
    this.low = (seed ^ LOW_FACTOR) & (HALF - 1);
  }

  nextDouble(): number {
    return (this.nextBits(26) * 2 ** 27 + this.nextBits(27)) / 2 ** 53;
  }

  private nextBits(count: number): number {
    const low = this.low * LOW_FACTOR + 11;
    this.high = (this.high * LOW_FACTOR + this.low * HIGH_FACTOR + Math.floor(low / HALF)) % HALF;
    this.low = low % HALF;
    return Math.floor((this.high * HALF + this.low) / 2 ** (48 - count));
  }
}
