import { Batch } from "../columns/batch";
import { InspectorError } from "../errors";
import { type Row, rowBytes } from "../values/value";
import type { Channel } from "./channel";
import type { Tap } from "./engine";
import type { OutputKind } from "./topology";

export const BATCH_ROWS = 1024;
export const BATCH_BYTES = 4 * 1024 * 1024;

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

/** What was put for one destination, in order. */
class Parcel {
  rows: Row[] = [];
  private batches: Batch[] = [];

  add(batch: Batch): void {
    this.seal();
    if (batch.length > 0) this.batches.push(batch);
  }

  takeAll(): Batch[] {
    this.seal();
    return this.batches.splice(0);
  }

  private seal(): void {
    if (this.rows.length === 0) return;
    this.batches.push(Batch.ofRows(this.rows));
    this.rows = [];
  }
}

/** Collects what one copy of a transform puts, and routes it to taps and hops as Hop does. */
export class Outbox {
  readonly mainTaps: Tap[] = [];
  private readonly main = new Parcel();
  private readonly addressed = new Map<string, { link: Link; parcel: Parcel }>();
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
    const { rows } = this.main;
    while (this.measured < rows.length) this.bytes += rowBytes(rows[this.measured++]);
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
    this.main.rows.push(row);
    this.pending++;
  }

  putTo(target: string, row: Row): void {
    this.parcelFor(target).rows.push(row);
    this.pending++;
  }

  putBatch(batch: Batch, target?: string): void {
    (target === undefined ? this.main : this.parcelFor(target)).add(batch);
    this.pending += batch.length;
  }

  async deliver(): Promise<void> {
    if (this.pending === 0) return;
    this.pending = this.bytes = this.measured = 0;
    for (const batch of this.main.takeAll()) {
      this.mainRowCount += batch.length;
      for (const tap of this.mainTaps) await tap.accept(batch);
      const shares = this.shares(batch);
      for (const [index, link] of this.mainLinks.entries()) await send(link, shares[index]);
    }
    for (const { link, parcel } of this.addressed.values())
      for (const batch of parcel.takeAll()) await send(link, batch);
  }

  end(): void {
    for (const link of this.links) link.channel?.end();
  }

  private shares(batch: Batch): Batch[] {
    if (!this.distributes || this.mainLinks.length < 2) return this.mainLinks.map(() => batch);
    const shares = this.mainLinks.map((): number[] => []);
    for (let place = 0; place < batch.length; place++) {
      shares[this.turn].push(place);
      this.turn = (this.turn + 1) % shares.length;
    }
    return shares.map((places) => batch.take(places));
  }

  private parcelFor(target: string): Parcel {
    const known = this.addressed.get(target);
    if (known) return known.parcel;
    const link = this.links.find(({ to }) => to.toLowerCase() === target.toLowerCase());
    if (!link) throw new InspectorError(`It sends rows to "${target}", but no enabled hop leads there.`);
    const addressed = this.addressed.get(link.to) ?? { link, parcel: new Parcel() };
    this.addressed.set(link.to, addressed).set(target, addressed);
    return addressed.parcel;
  }
}

async function send(link: Link, batch: Batch): Promise<void> {
  if (batch.length === 0) return;
  link.rowCount += batch.length;
  for (const tap of link.taps) await tap.accept(batch);
  await link.channel?.push(batch);
}
