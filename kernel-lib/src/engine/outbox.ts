import { InspectorError } from "../errors";
import { rowBytes } from "../values/row-size";
import type { Row } from "../values/value";
import type { Channel } from "./channel";
import type { Tap } from "./engine";
import type { OutputKind } from "./topology";

const BATCH_ROWS = 1024;
const BATCH_BYTES = 4 * 1024 * 1024;

/** A hop between two copies. Without a channel its far end is a sink, which still takes its turn. */
export interface Link {
  readonly from: string;
  readonly to: string;
  readonly toCopy: number;
  readonly kind: OutputKind;
  readonly channel?: Channel;
  readonly taps: Tap[];
  rowCount: number;
}

/** Collects what one copy of a transform puts, and routes it to taps and hops as Hop does. */
export class Outbox {
  readonly mainTaps: Tap[] = [];
  private main: Row[] = [];
  private readonly addressed = new Map<string, { link: Link; rows: Row[] }>();
  private readonly mainLinks: Link[];
  private turn = 0;
  private pending = 0;
  private bytes = 0;
  private measured = 0;
  private mainRowCount = 0;

  constructor(
    readonly links: readonly Link[],
    private readonly distributes: boolean,
    mainGoesTo: readonly OutputKind[] = ["MAIN", "TARGET"],
  ) {
    this.mainLinks = links.filter(({ kind }) => mainGoesTo.includes(kind));
  }

  get taps(): Tap[] {
    return [...this.mainTaps, ...this.links.flatMap((link) => link.taps)];
  }

  get full(): boolean {
    // Measured here and not in `put`, since a transform that passes rows on never asks.
    while (this.measured < this.main.length) this.bytes += rowBytes(this.main[this.measured++]);
    return this.pending >= BATCH_ROWS || this.bytes >= BATCH_BYTES;
  }

  /** As Hop counts them: once for each hop that a row takes, and once if there is none. */
  get counts(): { Written: number; Rejected: number } {
    const counts = { Written: this.mainLinks.length > 0 ? 0 : this.mainRowCount, Rejected: 0 };
    for (const { kind, rowCount } of this.links)
      counts[kind === "ERROR" ? "Rejected" : "Written"] += rowCount;
    return counts;
  }

  put(row: Row): void {
    this.main.push(row);
    this.pending++;
  }

  putTo(target: string, row: Row): void {
    (this.addressed.get(target) ?? this.address(target)).rows.push(row);
    this.pending++;
  }

  async deliver(): Promise<void> {
    if (this.pending === 0) return;
    const { main } = this;
    this.main = [];
    this.mainRowCount += main.length;
    this.pending = this.bytes = this.measured = 0;
    if (main.length > 0) {
      for (const tap of this.mainTaps) await tap.accept(main);
      const shares = this.shares(main);
      for (const [index, link] of this.mainLinks.entries()) await send(link, shares[index]);
    }
    for (const parcel of new Set(this.addressed.values())) await send(parcel.link, parcel.rows.splice(0));
  }

  end(): void {
    for (const link of this.links) link.channel?.end();
  }

  private shares(rows: Row[]): Row[][] {
    if (!this.distributes || this.mainLinks.length < 2) return this.mainLinks.map(() => rows);
    const shares = this.mainLinks.map((): Row[] => []);
    for (const row of rows) {
      shares[this.turn].push(row);
      this.turn = (this.turn + 1) % shares.length;
    }
    return shares;
  }

  private address(target: string): { link: Link; rows: Row[] } {
    const link = this.links.find(({ to }) => to.toLowerCase() === target.toLowerCase());
    if (!link) throw new InspectorError(`It sends rows to "${target}", but no enabled hop leads there.`);
    const parcel = this.addressed.get(link.to) ?? { link, rows: [] };
    this.addressed.set(link.to, parcel).set(target, parcel);
    return parcel;
  }
}

async function send(link: Link, rows: readonly Row[]): Promise<void> {
  if (rows.length === 0) return;
  link.rowCount += rows.length;
  for (const tap of link.taps) await tap.accept(rows);
  await link.channel?.push(rows);
}
