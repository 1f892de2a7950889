import { UsageError } from "../../errors";
import { secretMask } from "../../pipeline/secret-text";
import type { Criteria } from "../../protocol/criteria";
import type { LayerInfo, LayerSnapshot } from "../../protocol/result";
import { checkFilter, isTextType } from "../../protocol/row-filter";
import type { View } from "../../protocol/view";
import type { Session } from "../session";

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

/** A snapshot whose output opens in a view. Code follows that view from now on, even before a widget shows it. */
export function inView(session: Session, snapshot: LayerSnapshot, view: View): LayerSnapshot {
  const viewId = session.layers.get(snapshot.info.id).states.announce(view, session.hasPage);
  const mask = secretMask([...session.secrets]);
  const filters = view.filters.map((filter) => ({ ...filter, value: filter.value && mask(filter.value) }));
  return { ...snapshot, view: { sort: view.sort, filters, search: mask(view.search) }, viewId };
}
