import { mkdtempSync } from "node:fs";
import { join } from "node:path";

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const peak = (runs) => Math.max(...runs.map(({ peakBytes }) => peakBytes));

/** What a case is given. A measurement is `{ value, seconds, peakBytes }`, as `measure` returns it. */
export class Bench {
  constructor({ rounds, scale, seed, checksRows, scratch, data }, report) {
    Object.assign(this, { rounds, scale, seed, checksRows, scratch, data, report });
  }

  rows(count) {
    return Math.round(count * this.scale);
  }

  /** An empty folder, which is removed after the case. */
  folder() {
    return mkdtempSync(join(this.scratch, "case-"));
  }

  /** Runs us and the peer in turn. `agree` gets both values, and throws if they differ. */
  async compare({ ours, theirs, agree, rounds = this.rounds, ...line }) {
    const [ourRuns, theirRuns] = [[], []];
    for (let round = 0; round < rounds; round++) {
      ourRuns.push(await ours());
      theirRuns.push(await theirs());
      await agree(ourRuns[round].value, theirRuns[round].value);
    }
    this.reportRounds(line, ourRuns, theirRuns);
  }

  /** Returns the ratio, which is the median of the rounds' ratios. */
  reportRounds(line, ourRuns, theirRuns) {
    const ratio = median(ourRuns.map(({ seconds }, round) => seconds / theirRuns[round].seconds));
    this.report({
      ...line,
      ratio,
      seconds: median(ourRuns.map(({ seconds }) => seconds)),
      peerSeconds: median(theirRuns.map(({ seconds }) => seconds)),
      peakBytes: peak(ourRuns),
      peerPeakBytes: peak(theirRuns),
    });
    return ratio;
  }

  /** Reports the geometric mean of some ratios. */
  mean(work, ratios, atMost) {
    const ratio = ratios.reduce((product, one) => product * one) ** (1 / ratios.length);
    this.report({ work, ratio, atMost, isMean: true });
  }

  /** Reports a measurement that has no peer, and returns its value. */
  alone(work, { value, seconds, peakBytes }) {
    this.report({ work, seconds, peakBytes });
    return value;
  }

  skip(work, reason) {
    this.report({ work, skipped: reason });
  }
}
