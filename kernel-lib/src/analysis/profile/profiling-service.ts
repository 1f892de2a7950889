import { joinCopies, type JoinRequest, writeDerivedLayer } from "../../capture/derived-layer";
import { secretMask } from "../../pipeline/secret-text";
import { criteriaOf } from "../../protocol/criteria";
import { extentLabel, layerName } from "../../protocol/labels";
import type { FieldProfile, ValueFigure } from "../../protocol/profile";
import type { LayerInfo } from "../../protocol/result";
import { type View, WHOLE_VIEW } from "../../protocol/view";
import { type LayerParams, QueryService, type StoredLayer } from "../../query/query-service";
import type { RowSet } from "../../query/row-set";
import type { StoreSource } from "../../query/store-source";
import type { CallContext } from "../../system/worker-port";
import { cellText } from "../../values/cell-text";
import type { Row, Value } from "../../values/value";
import { FieldProfiler, geometryProfile } from "./field-profile";
import { fieldReaders, PartReader } from "./field-readers";
import { PROFILE_FIELDS, profileRow } from "./profile-rows";

/** Profiles are made in the query process, where the filters that their figures lead to need the same tables. */
export class ProfilingService extends QueryService {
  async profileField(
    params: LayerParams & { field: number; view?: View },
    { signal }: CallContext,
  ): Promise<FieldProfile> {
    const { field, layer, workFolder, view = WHOLE_VIEW } = params;
    const source = await this.sourceOf(params, signal);
    const database = await this.databaseIn(workFolder);
    // Its rows are found once, for the table and for all fields.
    const rows = await source.views.rowSet(criteriaOf(view), signal);
    const reader = rows
      ? new PartReader(database, layer.store, `(FROM ${source.reader.table()} WHERE ${rows.sql})`)
      : source.reader;
    const profile = await new FieldProfiler(database, reader, layer.info, field, signal).profile();
    return withGeometry(profile, source, layer.info, signal, rows);
  }

  /** An analysis is of a stream, however many copies of its transform made it. */
  async joinCopies(request: JoinRequest, { signal }: CallContext): Promise<StoredLayer> {
    const { copies, workFolder } = request;
    for (const layer of copies) await this.sourceOf({ layer, workFolder }, signal);
    return joinCopies(await this.databaseIn(workFolder), request, signal);
  }

  /** Every field's profile as a notebook may save it, and a layer with one row for each. */
  async profileLayer(
    params: LayerParams & { secrets: readonly string[] },
    context: CallContext,
  ): Promise<{ fields: FieldProfile[]; summary: StoredLayer }> {
    const { info } = params.layer;
    const fields: FieldProfile[] = [];
    const rows: Row[] = [];
    const mask = secretMask(params.secrets);
    const { signal } = context;
    const source = await this.sourceOf(params, signal);
    const database = await this.databaseIn(params.workFolder);
    for await (const { field, reader } of fieldReaders(database, source.reader, signal)) {
      context.emit(`Profiling "${info.fields[field].name}", field ${field + 1} of ${info.fields.length}`);
      const profiler = new FieldProfiler(database, reader, info, field, signal);
      const profile = await withGeometry(await profiler.profile(), source, info, signal);
      const { valueAt } = profiler;
      fields.push(withoutSecrets(profile, valueAt, mask));
      rows.push(profileRow(info.fields[field], profile, valueAt));
    }
    const description = {
      stream: info.stream,
      timeZone: info.timeZone,
      title: `Profile of ${layerName(info)}`,
      basis: `from ${info.kind === "derived" ? "" : "the "}${extentLabel(info)}`,
      fields: PROFILE_FIELDS,
      geometryFields: [],
    };
    return { fields, summary: await writeDerivedLayer(database, params.workFolder, description, [rows]) };
  }
}

async function withGeometry(
  profile: FieldProfile,
  source: StoreSource,
  { geometryFields }: LayerInfo,
  signal: AbortSignal,
  rows: RowSet | null = null,
): Promise<FieldProfile> {
  if (!geometryFields.includes(profile.field)) return profile;
  using traits = await source.conditions.leaseTraits(profile.field, signal);
  return {
    ...profile,
    geometry: geometryProfile(rows ? await traits.result.classesAmong(rows, signal) : traits.result.classes),
  };
}

function withoutSecrets(
  profile: FieldProfile,
  valueAt: (row: number) => Value,
  mask: (text: string) => string,
): FieldProfile {
  const safe = (figure: ValueFigure): ValueFigure => {
    const value = valueAt(figure.row);
    if (typeof value !== "string" || mask(value) === value) return figure;
    return { row: figure.row, count: figure.count, label: cellText(mask(value), "UTC") ?? "" };
  };
  const { min, max, top } = profile;
  return { ...profile, min: min && safe(min), max: max && safe(max), top: top.map(safe) };
}
