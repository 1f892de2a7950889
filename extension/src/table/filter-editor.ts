import type { TranslationBundle } from "@jupyterlab/translation";
import { messageOf } from "../../../kernel-lib/src/errors";
import { COMPARISON_SIGNS } from "../../../kernel-lib/src/protocol/criteria";
import type { LayerInfo } from "../../../kernel-lib/src/protocol/result";
import { checkFilter, isSearchable } from "../../../kernel-lib/src/protocol/row-filter";
import { type Filter, FILTER_OPERATORS, type FilterOperator } from "../../../kernel-lib/src/protocol/view";
import { shorten } from "../../../kernel-lib/src/values/cell-text";
import { isNumericType, isTemporal } from "../../../kernel-lib/src/values/field";
import { Component } from "../ui/component";
import { choice, onSubmit, textButton } from "../ui/controls";
import { element, onEscape } from "../ui/dom";
import { oneLine } from "./grid-cells";

function operatorLabels(trans: TranslationBundle): Record<FilterOperator, string> {
  return {
    ...COMPARISON_SIGNS,
    contains: trans.__("contains"),
    isNull: trans.__("is null"),
    notNull: trans.__("is not null"),
    is: trans.__("is"),
  };
}

function takesValue(operator: FilterOperator): boolean {
  return operator !== "isNull" && operator !== "notNull";
}

export function filterLabel(filter: Filter, { fields }: LayerInfo, trans: TranslationBundle): string {
  const words = [fields[filter.field].name, operatorLabels(trans)[filter.operator]];
  if (takesValue(filter.operator)) words.push(oneLine(shorten(filter.value ?? "", 200)) || "“”");
  if (filter.matchCase) words.push(trans.__("(matching case)"));
  return words.join(" ");
}

/** The form for one filter. It closes with the filter, or with null when cancelled. */
export class FilterEditor extends Component<HTMLFormElement> {
  private readonly field: HTMLSelectElement;
  private readonly operator: HTMLSelectElement;
  private readonly value: HTMLInputElement;
  private readonly matchCase = element("input", { type: "checkbox" });
  private readonly caseLabel: HTMLElement;
  private readonly problem = element("div", { class: "hop-FilterEditor-problem", role: "alert" });

  constructor(
    private readonly info: LayerInfo,
    private readonly initial: Filter,
    trans: TranslationBundle,
    private readonly close: (filter: Filter | null) => void,
  ) {
    super(element("form", { class: "hop-FilterEditor", "aria-label": trans.__("Filter") }));
    const labels = operatorLabels(trans);
    this.field = choice(
      trans.__("Field"),
      info.fields.map(({ name }, position) => [position, name]),
    );
    this.operator = choice(
      trans.__("Operator"),
      FILTER_OPERATORS.map((operator) => [operator, labels[operator]]),
    );
    this.value = element("input", { class: "hop-Input", "aria-label": trans.__("Value"), spellcheck: false });
    this.caseLabel = element("label", {}, this.matchCase, trans.__("Match case"));
    this.field.value = String(initial.field);
    this.operator.value = initial.operator;
    this.value.value = oneLine(initial.value ?? "");
    this.matchCase.checked = initial.matchCase ?? false;

    const apply = element("button", { class: "hop-Button hop-mod-text hop-mod-accept" }, trans.__("Apply"));
    const cancel = textButton(trans.__("Cancel"), () => close(null));
    this.node.append(this.field, this.operator, this.value, this.caseLabel, apply, cancel, this.problem);
    this.node.addEventListener("input", () => this.adapt());
    onSubmit(this.node, () => this.submit());
    onEscape(this.node, () => close(null));
    this.adapt();
  }

  focus(): void {
    (this.value.hidden ? this.operator : this.value).focus();
  }

  /** The box cannot hold a line break. Each sign for one stands for what the first value had in its turn. */
  private get typedValue(): string {
    const breaks = this.initial.value?.match(/\r\n|[\r\n↵]/g) ?? [];
    return this.value.value.replaceAll("↵", (sign) => breaks.shift() ?? sign);
  }

  private adapt(): void {
    const { type } = this.info.fields[Number(this.field.value)];
    for (const option of this.operator.options) {
      option.disabled =
        !isSearchable(type) && option.value !== "is" && takesValue(option.value as FilterOperator);
    }
    if (this.operator.selectedOptions[0].disabled) this.operator.value = "isNull";
    this.value.hidden = !takesValue(this.operator.value as FilterOperator);
    const isTrait = this.operator.value === "is";
    this.caseLabel.hidden =
      this.value.hidden || isTrait || isNumericType(type) || isTemporal(type) || type === "Boolean";
    const example = isTemporal(type) ? "2026-03-31 14:30:00" : type === "Boolean" ? "true, false" : type;
    this.value.placeholder = isTrait ? "invalid, Polygon, length 5" : example;
    this.showProblem("");
  }

  private showProblem(message: string): void {
    this.problem.textContent = message;
    this.value.setAttribute("aria-invalid", String(message !== ""));
  }

  private submit(): void {
    const filter: Filter = {
      field: Number(this.field.value),
      operator: this.operator.value as FilterOperator,
    };
    if (!this.value.hidden) filter.value = this.typedValue;
    if (!this.caseLabel.hidden && this.matchCase.checked) filter.matchCase = true;
    try {
      checkFilter(filter, this.info.fields, this.info.timeZone);
    } catch (error) {
      return this.showProblem(messageOf(error));
    }
    this.close(filter);
  }
}
