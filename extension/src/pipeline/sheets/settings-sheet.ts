import type {
  ParameterFacts,
  PipelineDescription,
  PipelineSettings,
  Place,
} from "../../../../kernel-lib/src/protocol/pipeline-panel";
import { askPipeline } from "../../kernel/panel-requests";
import { choice, field, group, hint, input, textButton } from "../../ui/controls";
import { element, fill, reconcile, span } from "../../ui/dom";
import { LatestTask } from "../../ui/latest-task";
import { acceptButton, Sheet, type SheetHost } from "./sheet";

const TYPING_MILLISECONDS = 250;
/** No environment has this name. */
const FROM_FILE = "\n";

/** The environment and the parameters, with the paths and hosts that they lead to. */
export class SettingsSheet extends Sheet {
  private readonly values: Map<string, string>;
  private readonly environment: HTMLSelectElement;
  private readonly file = input({});
  private readonly fileField: HTMLElement;
  private readonly parameters = element("div");
  private readonly fields = new Map<string, { node: HTMLElement; control: HTMLInputElement }>();
  private readonly places = element("ul", { class: "hop-List" });
  private readonly preview = this.own(new LatestTask((fault) => this.showPreview(null, fault)));
  private timer: number | undefined;

  constructor(host: SheetHost) {
    const { trans, model } = host;
    super(host, trans.__("Environment and parameters"));
    const { description, target } = model;
    const { environment = description?.environment ?? "", parameters = {} } = target.settings;
    const known = description?.environments ?? [];
    this.values = new Map(Object.entries(parameters));
    this.environment = choice(trans.__("Environment"), [
      ["", trans.__("None")],
      ...known.map((name): [string, string] => [name, name]),
      [FROM_FILE, trans.__("From a file…")],
    ]);
    this.environment.value = environment === "" || known.includes(environment) ? environment : FROM_FILE;
    if (this.environment.value === FROM_FILE) this.file.value = environment;
    this.file.placeholder = "dev-config.json";
    this.fileField = field(trans.__("Its file"), this.file);
    this.body.append(
      field(trans.__("Environment"), this.environment),
      this.fileField,
      group(trans.__("Parameters"), this.parameters),
      group(trans.__("Paths and hosts"), this.places),
    );
    this.footer.append(
      textButton(trans.__("Reset"), () => this.apply({})),
      acceptButton(trans.__("Apply")),
    );
    this.body.addEventListener("input", () => {
      this.fileField.hidden = this.environment.value !== FROM_FILE;
      clearTimeout(this.timer);
      this.timer = window.setTimeout(() => this.look(), TYPING_MILLISECONDS);
    });
    this.own({ dispose: () => clearTimeout(this.timer) });
    this.fileField.hidden = this.environment.value !== FROM_FILE;
    this.showPreview(description, null);
  }

  protected override accept(): void {
    this.apply(this.settings);
  }

  private get settings(): PipelineSettings {
    const { value } = this.environment;
    return {
      environment: value === FROM_FILE ? this.file.value.trim() : value,
      parameters: Object.fromEntries(this.values),
    };
  }

  private apply(settings: PipelineSettings): void {
    this.host.showSheet(null);
    this.host.model.retarget({ settings });
  }

  private look(): void {
    const { link, target } = this.host.model;
    const params = { target: { ...target, settings: this.settings } };
    if (link)
      this.preview.run(
        (signal) => askPipeline(link, "describe", params, signal),
        (found) => this.showPreview(found, null),
      );
  }

  private showPreview(description: PipelineDescription | null, fault: string | null): void {
    const { trans } = this;
    this.showFault(fault);
    fill(this.places, ...(description?.places ?? []).map((place) => this.placeItem(place)));
    if (!description) return;
    if (description.places.length === 0) fill(this.places, element("li", {}, hint(trans.__("None."))));
    for (const parameter of description.parameters) this.showParameter(parameter);
    // A field stays where it is while the user types in it.
    const nodes = [...this.fields.values()].map(({ node }) => node);
    reconcile(this.parameters, nodes.length > 0 ? nodes : [hint(trans.__("None."))]);
  }

  private showParameter({ name, description, value, fallback, isSecret, isSet }: ParameterFacts): void {
    const { trans } = this;
    const { control } = this.fields.get(name) ?? this.addField(name, description, value);
    control.type = isSecret ? "password" : "text";
    control.autocomplete = isSecret ? "new-password" : "off";
    control.placeholder = isSecret && isSet ? trans.__("set, and secret") : fallback || trans.__("not set");
  }

  private addField(name: string, description?: string, value = ""): { control: HTMLInputElement } {
    const control = input({});
    control.value = this.values.get(name) ?? value;
    control.addEventListener("input", () => this.values.set(name, control.value));
    const entry = { control, node: field(name, control, description ? hint(description) : null) };
    this.fields.set(name, entry);
    return entry;
  }

  private placeItem({ transform, access, place }: Place): HTMLElement {
    const { trans } = this;
    const verbs = { reads: trans.__("reads"), writes: trans.__("writes"), names: trans.__("names") };
    const tone = access === "writes" ? " hop-mod-warning" : "";
    const heading = [span("hop-List-name", transform), span(`hop-List-facts${tone}`, verbs[access])];
    return element("li", {}, element("div", {}, ...heading), hint(place));
  }
}
