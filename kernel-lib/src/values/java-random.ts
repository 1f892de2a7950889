const HALF = 2 ** 24;
/** The generator's multiplier, in halves. */
const [HIGH_FACTOR, LOW_FACTOR] = [0x5de, 0xece66d];

/** The sequence of java.util.Random. Its 48 bits are kept in halves, whose products a double holds exactly. */
export class JavaRandom {
  private high: number;
  private low: number;

  constructor(seed: number | bigint) {
    this.high = Number(BigInt.asUintN(24, BigInt(seed) >> 24n)) ^ HIGH_FACTOR;
    this.low = Number(BigInt.asUintN(24, BigInt(seed))) ^ LOW_FACTOR;
  }

  nextInt(): number {
    return this.nextBits(32) | 0;
  }

  nextLong(): bigint {
    return BigInt.asIntN(64, (BigInt(this.nextInt()) << 32n) + BigInt(this.nextInt()));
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
