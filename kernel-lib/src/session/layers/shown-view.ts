import { UsageError } from "../../errors";
import { secretMask } from "../../pipeline/secret-text";
import { resultBundle } from "../../protocol/bundle";
import { conditionLabel, type Criteria } from "../../protocol/criteria";
import { countLabel } from "../../protocol/labels";
import type { Page } from "../../protocol/requests";
import { type LayerInfo, type MimeBundle, RESULT_MIME_TYPE, type SavedResult } from "../../protocol/result";
import { checkFilter, isTextType } from "../../protocol/row-filter";
import type { View } from "../../protocol/view";
import type { WireRow } from "../../values/wire";
import type { Session } from "../session";

const STATIC_ROWS = 100;

/** Throws for what the table cannot show. */
export function viewOf({ groups, search, sort }: Criteria, { fields, timeZone }: LayerInfo): View {
  if (groups.some((group) => group.length !== 1)) {
    throw new UsageError(
      "The table's filters must all hold, so show takes no list of values. Give the list to inspect or query.",
    );
  }
  const filters = groups.flat().map(({ matchCase, ...filter }) => {
    const hasCase =
      filter.operator === "contains" || (filter.operator !== "is" && isTextType(fields[filter.field].type));
    return hasCase && matchCase ? { ...filter, matchCase } : filter;
  });
  for (const filter of filters) checkFilter(filter, fields, timeZone);
  return { sort, filters, search };
}

/** The bundle of one layer, made to open in a view. Its HTML and text have the view's first rows. */
export async function bundleInView(session: Session, bundle: MimeBundle, view: View): Promise<MimeBundle> {
  const result = bundle[RESULT_MIME_TYPE] as SavedResult;
  const [snapshot] = result.layers;
  const { info } = snapshot;
  const [layer, { signal }] = [info.id, new AbortController()];
  const params = { view, offset: 0, limit: Math.min(STATIC_ROWS, snapshot.rows.length) };
  const page = (await session.answer({ layer, method: "page", params }, signal)) as Page;
  const numbers = { rows: page.rows.map(({ row }) => row) };
  const values = (await session.answer({ layer, method: "rows", params: numbers }, signal)) as WireRow[];
  session.layers.get(layer).state = { view, selection: [] };

  const mask = secretMask([...session.secrets]);
  const isText = info.fields.map(({ type }) => type === "String" || type === "JSON");
  const rows = values.map((row) =>
    row.map((value, field) => (isText[field] && typeof value === "string" ? mask(value) : value)),
  );
  const filters = view.filters.map((filter) => ({ ...filter, value: filter.value && mask(filter.value) }));
  const saved = { ...view, filters, search: mask(view.search) };
  const notes = [...info.notes, `This view has ${countLabel(page.total)}: ${viewLabel(saved, info)}.`];
  return {
    ...resultBundle({ ...result, layers: [{ ...snapshot, info: { ...info, notes }, rows }] }),
    [RESULT_MIME_TYPE]: { ...result, layers: [{ ...snapshot, view: saved }] },
  };
}

function viewLabel({ filters, search, sort }: View, { fields }: LayerInfo): string {
  const keys = sort.map(({ field, descending }) => fields[field].name + (descending ? " descending" : ""));
  return [
    ...filters.map((filter) => conditionLabel({ field: fields[filter.field].name, anyOf: [filter] })),
    ...(search ? [`containing "${search}"`] : []),
    keys.length > 0 ? `sorted by ${keys.join(", ")}` : "in capture order",
  ].join("; ");
}
