import type { TranslationBundle } from "@jupyterlab/translation";
import { closeIcon } from "@jupyterlab/ui-components";
import { hasDistances } from "../../../kernel-lib/src/protocol/groups";
import type { LayerInfo } from "../../../kernel-lib/src/protocol/result";
import { isSearchable } from "../../../kernel-lib/src/protocol/row-filter";
import type { Grouping } from "../../../kernel-lib/src/protocol/view";
import { isNumericType } from "../../../kernel-lib/src/values/field";
import type { LayerModel } from "../layers/layer-model";
import { choice, iconButton } from "../ui/controls";
import { div, element, fill } from "../ui/dom";

type Kind = Grouping["kind"];

function fieldsFor(kind: Kind, { fields, geometryFields }: LayerInfo): number[] {
  const fits = kind === "line" || kind === "scatter" ? hasDistances : isSearchable;
  return [...fields.keys()].filter((field) => fits(fields[field].type) && !geometryFields.includes(field));
}

/** The nearest grouping that the layer's fields allow. Undefined if they allow none of that kind. */
export function fittedGrouping({ kind, by, sum }: Grouping, info: LayerInfo): Grouping | undefined {
  const fitting = fieldsFor(kind, info);
  if (fitting.length === 0) return undefined;
  const kept = by.filter((field) => fitting.includes(field));
  const count = kind === "scatter" || (kind === "table" && kept.length > 1) ? 2 : 1;
  const spare = [...fitting.filter((field) => !kept.includes(field)), ...fitting];
  return { kind, by: [...kept, ...spare].slice(0, count), ...(sum !== undefined && { sum }) };
}

/** The choices of a chart. Its boxes keep their nodes, and so the focus. */
export class ChartControls {
  readonly node = div("hop-Summary-controls");
  private readonly boxes: Record<"kind" | "first" | "second" | "sum", HTMLSelectElement>;

  constructor(
    private readonly layer: LayerModel,
    private readonly trans: TranslationBundle,
    close: () => void,
  ) {
    const { info } = layer;
    const kinds: [Kind, string][] = [
      ["table", trans.__("Table")],
      ["bar", trans.__("Bar")],
      ["line", trans.__("Line")],
      ["scatter", trans.__("Scatter")],
    ];
    const sums = info.fields.flatMap(({ name, type }, field): [number, string][] =>
      isNumericType(type) ? [[field, trans.__("Sum of %1", name)]] : [],
    );
    const { kind, first, second, sum } = (this.boxes = {
      kind: choice(
        trans.__("Kind of chart"),
        kinds.filter(([each]) => fieldsFor(each, info).length > 0),
      ),
      first: choice(trans.__("By field"), []),
      second: choice(trans.__("And by field"), []),
      sum: choice(trans.__("Measure"), [["", trans.__("Count")], ...sums]),
    });
    this.node.append(kind, first, second, sum, iconButton(closeIcon, trans.__("Close the chart"), close));
    this.node.addEventListener("change", () => {
      const by = [first, second].flatMap(({ value, hidden }) =>
        value === "" || hidden ? [] : Number(value),
      );
      layer.updateView({
        chart: fittedGrouping(
          { kind: kind.value as Kind, by, sum: sum.value ? Number(sum.value) : undefined },
          info,
        ),
      });
    });
  }

  show({ kind, by, sum }: Grouping): void {
    const { boxes, trans } = this;
    const { info } = this.layer;
    const options = (): HTMLElement[] =>
      fieldsFor(kind, info).map((field) => element("option", { value: field }, info.fields[field].name));
    fill(boxes.first, ...options());
    fill(
      boxes.second,
      kind === "table" && element("option", { value: "" }, trans.__("and by…")),
      ...options(),
    );
    boxes.second.hidden = kind !== "table" && kind !== "scatter";
    [boxes.kind.value, boxes.first.value, boxes.second.value, boxes.sum.value] = [
      kind,
      by[0],
      by[1],
      sum,
    ].map((value) => String(value ?? ""));
  }
}
