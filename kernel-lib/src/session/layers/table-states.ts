import { randomUUID } from "node:crypto";
import { UsageError } from "../../errors";
import type { Criteria } from "../../protocol/criteria";
import type { Viewer, WidgetState } from "../../protocol/requests";
import type { LayerInfo } from "../../protocol/result";
import { checkFilter, isTextType } from "../../protocol/row-filter";
import { type View, WHOLE_VIEW } from "../../protocol/view";

/** How long a page may take to show an output. After that, the output counts as deleted. */
const SHOWING_MS = 30_000;

/** The state of each table that shows one layer. Code follows the table that was changed last. */
export class TableStates {
  /** By widget, or by `viewId` until a widget takes over. The latest comes last. */
  private states: { owner?: string; state: WidgetState }[] = [];

  get current(): WidgetState {
    return this.states.at(-1)?.state ?? { view: WHOLE_VIEW, selection: [] };
  }

  /** For an output that opens in a view, so that the next cell need not wait for its widget. Gives its `viewId`. */
  announce(view: View, expectsWidget: boolean): string {
    const viewId = randomUUID();
    this.states.push({ owner: viewId, state: { view, selection: [] } });
    if (expectsWidget) setTimeout(() => this.forget({ widget: viewId }), SHOWING_MS).unref();
    return viewId;
  }

  set(viewer: Viewer | undefined, state: WidgetState): void {
    const entry = { owner: viewer?.widget, state };
    const announced = this.states.findIndex(({ owner }) => owner !== undefined && owner === viewer?.viewId);
    // Taking over is no change, so a later output stays ahead.
    if (announced >= 0) this.states[announced] = entry;
    else this.states = [...this.states.filter(({ owner }) => owner !== entry.owner), entry];
  }

  forget(viewer: Viewer | undefined): void {
    const owners: unknown[] = viewer ? [viewer.widget, viewer.viewId ?? viewer.widget] : [undefined];
    this.states = this.states.filter(({ owner }) => !owners.includes(owner));
  }
}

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
