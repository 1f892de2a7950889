import { totalOf } from "../collections";
import { InspectorError, withContext } from "../errors";
import { streamLabel } from "../protocol/labels";
import type { Sampling, StreamId } from "../protocol/result";
import type { StoredLayer } from "../query/query-service";
import { newId } from "../store/cache-folder";
import { StoreWriter } from "../store/store-writer";
import { createPrivateFolder } from "../system/private-folder";
import { type Field, requireField } from "../values/field";
import { type CaptureEnd, type CaptureStart, type Destination, streamNotes } from "./destination";
import { GeometryFields } from "./geometry-fields";
import { matchLabel, type RowMatch, rowMatcher } from "./row-match";
import { createSampler } from "./samplers";
import { type Selection, StoreTap } from "./store-tap";

export interface SampleRequest extends RowMatch {
  readonly sampling: Sampling;
  readonly geometryField?: string;
}

/** Takes a sample of each stream into a temporary store. */
export class Samples implements Destination {
  private readonly taps: StoreTap[] = [];
  private start?: CaptureStart;

  constructor(
    private readonly streams: readonly StreamId[],
    private readonly request: SampleRequest,
    private readonly timeZone: string,
    private readonly workFolder: string,
  ) {}

  async open(start: CaptureStart): Promise<StoreTap[]> {
    this.start = start;
    const plans = this.streams.map((stream) => {
      const fields = start.run.fieldsOf(stream);
      return { stream, fields, ...withContext(streamLabel(stream), () => this.select(fields)) };
    });
    for (const { stream, fields, geometry, selection } of plans) {
      const writer = new StoreWriter(
        start.database,
        await createPrivateFolder(this.workFolder, "sample"),
        fields,
      );
      this.taps.push(new StoreTap(newId("sample"), stream, writer, geometry, selection));
    }
    return this.taps;
  }

  async close({ outcome, ending }: CaptureEnd): Promise<StoredLayer[]> {
    const condition = matchLabel(this.request);
    return this.taps.map((tap) => {
      const { folder, fields, parts } = tap.writer;
      const rowCount = totalOf(parts, "rows");
      const streamEnded = outcome.ended.has(tap);
      const isCutByLimit = tap.satisfied && !(streamEnded && tap.matchedRowCount === rowCount);
      const wentWell = ending === "completed" || ending === "limit";
      const geometryFields = tap.geometry.positions;
      const lacksGeometry = this.request.bbox && geometryFields.length === 0;
      return {
        store: { folder, fields, parts },
        info: {
          id: tap.id,
          stream: tap.stream,
          kind: "sample",
          sampling: { ...this.request.sampling, condition },
          fields: [...fields],
          rowCount,
          streamRowCount: tap.streamRowCount,
          streamEnded,
          matchedRowCount: condition === undefined ? undefined : tap.matchedRowCount,
          ending: !wentWell ? ending : isCutByLimit ? "limit" : "completed",
          capturedAt: this.start?.capturedAt ?? "",
          timeZone: this.timeZone,
          geometryFields,
          unconvertedCount: tap.unconverted?.count,
          notes: [
            ...streamNotes(tap, this.start?.run.hopCounts() ?? []),
            ...(lacksGeometry ? ["No field holds geometry, so no row is in the bbox."] : []),
          ],
        },
      };
    });
  }

  private select(fields: readonly Field[]): { geometry: GeometryFields; selection: Selection } {
    const { geometryField, sampling } = this.request;
    const chosen = geometryField === undefined ? undefined : requireField(fields, geometryField);
    if (chosen !== undefined && !["Geometry", "String", "Binary"].includes(fields[chosen].type)) {
      throw new InspectorError(`The ${fields[chosen].type} field "${geometryField}" cannot hold geometry.`);
    }
    const geometry = new GeometryFields(fields, chosen);
    const match = rowMatcher(this.request, fields, this.timeZone, geometry);
    return { geometry, selection: { match, sampler: createSampler(sampling) } };
  }
}
