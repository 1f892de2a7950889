import { addIcon, copyIcon } from "@jupyterlab/ui-components";
import type {
  FormCatalog,
  FormSubject,
  MetadataForm,
} from "../../../kernel-lib/src/protocol/executions-panel";
import { namesLabel } from "../../../kernel-lib/src/protocol/labels";
import { choice, confirmLoss, copyText, field, input, onSubmit, textButton } from "../ui/controls";
import { type Child, div, element, fill, span } from "../ui/dom";
import { formFields } from "./form-fields";
import { historyChanged, type HistorySource, type Services } from "./history-source";
import { HistoryView } from "./history-view";

const SUBJECTS = ["location", "profile"] as const;

/** Edits a project's locations and profiles. Only Save and Delete change files. */
export class SettingsEditor extends HistoryView {
  private readonly index = element("nav", { class: "hop-Settings-index" });
  private readonly form = element("form", { class: "hop-Form", novalidate: true });
  private readonly outcome = element("div", { class: "hop-Form-outcome", role: "status" });
  private catalog?: FormCatalog;
  private edited?: MetadataForm;
  private isDirty = false;
  private isSaving = false;

  constructor(
    private readonly services: Services,
    private source: HistorySource,
    location: string | undefined,
  ) {
    const label = services.core.trans.__("Locations and profiles");
    super("hop-Settings", label);
    this.index.setAttribute("aria-label", label);
    this.form.addEventListener("input", () => (this.isDirty = true));
    onSubmit(this.form, () => {
      // A second request would find the file changed by the first.
      if (this.isSaving) return;
      this.isSaving = true;
      this.attempt(() => this.save().finally(() => (this.isSaving = false)));
    });
    this.node.append(this.index, div("hop-Settings-page", this.form, this.problem, this.outcome));
    this.attempt(async () => {
      const catalog = await this.readCatalog();
      await this.open(
        "location",
        catalog.location.names.find((name) => name === location),
      );
    });
  }

  /** Asks before changes are given up. */
  async mayLeave(): Promise<boolean> {
    if (!this.isDirty) return true;
    const { trans } = this.services.core;
    return confirmLoss(
      trans.__("Discard the changes?"),
      trans.__("The form has changes that are not saved."),
      trans.__("Discard"),
    );
  }

  private async readCatalog(): Promise<FormCatalog> {
    this.catalog = await this.source.ask("catalog", {});
    this.showIndex(this.catalog);
    return this.catalog;
  }

  private showIndex(catalog: FormCatalog): void {
    const { trans } = this.services.core;
    const titles = { location: trans.__("Locations"), profile: trans.__("Data profiles") };
    const adders = { location: trans.__("New location"), profile: trans.__("New profile") };
    const entry = (subject: FormSubject, name?: string): HTMLElement => {
      const open = (): void => this.attempt(() => this.open(subject, name));
      const button = name === undefined ? textButton(adders[subject], open, addIcon) : textButton(name, open);
      const { edited } = this;
      const isCurrent = edited?.subject === subject && name === edited.storedName;
      button.setAttribute("aria-current", String(isCurrent));
      button.dataset.key = `${subject}/${name ?? ""}`;
      return button;
    };
    this.keepingFocus(() =>
      fill(
        this.index,
        ...SUBJECTS.flatMap((subject) => [
          element("h2", {}, titles[subject]),
          ...catalog[subject].names.map((name) => entry(subject, name)),
          entry(subject),
        ]),
      ),
    );
  }

  private async open(subject: FormSubject, name: string | undefined): Promise<void> {
    if (!this.catalog || !(await this.mayLeave())) return;
    const blank = { subject, name: "", kind: this.catalog[subject].kinds[0].id, values: {} };
    this.edit(name === undefined ? blank : await this.source.ask("readForm", { subject, name }));
  }

  private edit(edited: MetadataForm): void {
    this.edited = edited;
    this.isDirty = false;
    if (this.catalog) this.showIndex(this.catalog);
    this.showForm(edited);
  }

  private showForm(edited: MetadataForm): void {
    const { trans } = this.services.core;
    const kinds = this.catalog?.[edited.subject].kinds ?? [];
    const kind = kinds.find(({ id }) => id === edited.kind) ?? kinds[0];
    const name = input({
      value: edited.name,
      "aria-required": true,
      "data-key": "name",
    });
    name.addEventListener("input", () => (edited.name = name.value));
    const type = choice(
      trans.__("Location type"),
      kinds.map(({ id, label }) => [id, label]),
    );
    type.dataset.key = "type";
    type.value = kind.id;
    type.addEventListener("change", () => this.showForm(Object.assign(edited, { kind: type.value })));
    const save = element(
      "button",
      { class: "hop-Button hop-mod-text hop-mod-accept", "data-key": "save" },
      trans.__("Save"),
    );
    const project = this.catalog?.project;
    const title =
      edited.subject === "profile"
        ? trans.__("Execution data profile")
        : trans.__("Execution information location");
    fill(this.outcome);
    this.keepingFocus(() =>
      fill(
        this.form,
        element("h2", {}, title),
        element(
          "p",
          { class: "hop-Note" },
          project
            ? trans.__("Metadata of the Hop project “%1”.", project)
            : trans.__("This folder belongs to no Hop project, so nothing can be saved."),
        ),
        field(trans.__("Name"), name),
        kinds.length > 1 && field(trans.__("Location type"), type),
        ...formFields(kind.settings, edited.values, trans),
        div(
          "hop-Form-buttons",
          save,
          edited.storedName !== undefined &&
            textButton(trans.__("Delete"), () => this.attempt(() => this.delete(edited))),
          !!kind.hasDdl && textButton(trans.__("Show DDL"), () => this.attempt(() => this.showDdl(edited))),
          !!kind.hasIndex &&
            textButton(trans.__("Create index"), () =>
              this.attempt(async () => this.tell(await this.source.ask("createIndex", { form: edited }))),
            ),
        ),
      ),
    );
  }

  private async showDdl(form: MetadataForm): Promise<void> {
    const { trans } = this.services.core;
    const text = await this.source.ask("ddl", { form });
    this.tell(
      span("hop-Note", trans.__("Nothing was executed. Run these statements on your database.")),
      textButton(trans.__("Copy"), () => this.attempt(() => copyText(text)), copyIcon),
      element("pre", { tabindex: 0, role: "region", "aria-label": trans.__("DDL") }, text),
    );
  }

  private async save(): Promise<void> {
    if (!this.edited) return;
    fill(this.outcome);
    const { storedName } = this.edited;
    const saved = await this.source.ask("saveForm", { form: this.edited });
    this.announce(saved.subject, storedName, saved.name);
    this.edit(saved);
    await this.readCatalog();
    this.tell(this.services.core.trans.__("Saved “%1”.", saved.name));
  }

  private async delete(form: MetadataForm): Promise<void> {
    const { trans } = this.services.core;
    const { storedName, usedBy = [] } = form;
    const body = [
      trans.__("Its settings are removed from the project. Recorded executions stay where they are."),
      usedBy.length > 0 &&
        trans.__("These run configurations name it, and will need another: %1.", namesLabel(usedBy)),
    ];
    if (
      !(await confirmLoss(
        trans.__("Delete “%1”?", storedName),
        body.filter(Boolean).join(" "),
        trans.__("Delete"),
      ))
    )
      return;
    await this.source.ask("deleteForm", { form });
    this.announce(form.subject, storedName);
    this.isDirty = false;
    await this.readCatalog();
    await this.open(form.subject, undefined);
    this.tell(trans.__("Deleted “%1”.", storedName));
  }

  private announce(subject: FormSubject, oldName: string | undefined, newName?: string): void {
    const isLocation = subject === "location" && oldName !== undefined;
    if (isLocation && this.source.location === oldName) this.source = this.source.at(newName);
    historyChanged.emit(isLocation ? { oldName, newName } : {});
  }

  private tell(...content: Child[]): void {
    fill(this.outcome, ...content);
    this.outcome.scrollIntoView({ block: "nearest" });
  }
}
