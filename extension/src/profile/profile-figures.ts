import type { TranslationBundle } from "@jupyterlab/translation";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import type { FieldProfile, Figure } from "../../../kernel-lib/src/protocol/profile";
import { valueContent } from "../table/grid-cells";
import { Component } from "../ui/component";
import { type Child, element, fill, span } from "../ui/dom";
import type { LayerProfile } from "./layer-profile";

/** The figures of the table's current column, each a button that filters to its rows. */
export class ProfileFigures extends Component {
  private field = 0;
  private drawn: unknown[] = [];
  private readonly buttons = new Map<HTMLElement, Figure>();

  constructor(
    private readonly profile: LayerProfile,
    private readonly trans: TranslationBundle,
  ) {
    super(element("div", { class: "hop-Figures", role: "group", tabindex: 0 }));
    profile.changed.connect(this.render, this);
    profile.layer.changed.connect(this.render, this);
    this.render();
  }

  show(field: number): void {
    this.field = field;
    this.render();
  }

  private render(): void {
    const { profile, field, trans } = this;
    const { info, isLive } = profile.layer;
    this.node.hidden = !profile.isShown || info.fields.length === 0;
    if (this.node.hidden) return;
    const [found, fault] = [profile.fields.get(field), profile.faults.get(field)];
    const state = [field, found, fault, !found && isLive];
    if (state.some((part, index) => part !== this.drawn[index])) {
      const { name } = info.fields[field];
      const waiting = isLive
        ? trans.__("Profiling…")
        : trans.__("This profile needs a kernel that has the rows.");
      const count = found ? found.nulls.count + found.nonNulls.count : info.rowCount;
      const basis =
        count < info.rowCount
          ? trans.__("of %1 of %2 rows", countText(count), countText(info.rowCount))
          : trans._n("of %2 row", "of %2 rows", count, countText(count));
      const isSample = info.rowCount < info.streamRowCount || !info.streamEnded;
      this.drawn = state;
      this.buttons.clear();
      this.node.setAttribute("aria-label", trans.__("Profile of %1", name));
      fill(
        this.node,
        element(
          "div",
          {},
          element("b", {}, name),
          found !== undefined && ` ${basis}`,
          isSample && ` ${trans.__("(a sample)")}`,
        ),
        ...(found
          ? this.groups(found)
          : [element("div", { class: fault ? "hop-mod-error" : "" }, fault ?? waiting)]),
      );
    }
    for (const [button, figure] of this.buttons)
      button.setAttribute("aria-pressed", String(profile.isApplied(field, figure)));
  }

  private groups(found: FieldProfile): Child[] {
    const { trans } = this;
    const { nulls, nonNulls, oddities, distinct, min, max, minLength, maxLength, top, histogram, geometry } =
      found;
    const counts = [
      this.group("", [nonNulls, nulls, ...oddities]),
      element("div", {}, trans.__("%1 distinct", countText(distinct))),
    ];
    if (!geometry) {
      return [
        ...counts,
        this.group(trans.__("Min"), [min]),
        this.group(trans.__("Max"), [max]),
        this.group(
          trans.__("Length"),
          minLength?.label === maxLength?.label ? [minLength] : [minLength, maxLength],
        ),
        this.group(trans.__("Commonest"), top),
        this.group(
          trans.__("Ranges"),
          histogram.filter(({ count }) => count > 0),
        ),
      ];
    }
    return [
      ...counts,
      this.group(trans.__("Types"), [...geometry.types, ...geometry.dimensions]),
      this.group(trans.__("Validity"), [...geometry.states, ...geometry.reasons]),
      ...geometry.srids.map((srid) => {
        const [minX, minY, maxX, maxY] = srid.extent?.map((edge) => Number(edge.toPrecision(9))) ?? [];
        return this.group("", [srid], srid.extent && trans.__("from %1 %2 to %3 %4", minX, minY, maxX, maxY));
      }),
    ];
  }

  private group(title: string, figures: (Figure | undefined)[], remark: Child = null): Child {
    const buttons = figures.flatMap((figure) => (figure ? [this.button(figure)] : []));
    const heading = title !== "" && element("span", {}, title);
    return (
      buttons.length > 0 &&
      element("div", { role: "group", "aria-label": title || undefined }, heading, ...buttons, remark)
    );
  }

  private button(figure: Figure): HTMLElement {
    const { field, trans } = this;
    const button = element(
      "button",
      { type: "button", class: "hop-Figure", title: figure.label },
      element("span", {}, valueContent(figure.label, trans)),
      " ",
      span("hop-Figure-count", `×${countText(figure.count)}`),
    );
    button.disabled = !figure.filters || figure.count === 0;
    button.addEventListener("click", () => this.profile.apply(field, figure));
    this.buttons.set(button, figure);
    return button;
  }
}
