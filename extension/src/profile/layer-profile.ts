import { Signal } from "@lumino/signaling";
import type { FieldProfile, Figure } from "../../../kernel-lib/src/protocol/profile";
import type { KernelLink } from "../kernel/kernel-link";
import type { LayerModel } from "../layers/layer-model";
import { Owner } from "../ui/component";
import { LatestTask } from "../ui/latest-task";
import { savedProfiles } from "./saved-profile";
import { PickedFilters } from "../table/picked-filters";
import { WHOLE_VIEW } from "../../../kernel-lib/src/protocol/view";

const WHOLE_KEY = JSON.stringify(WHOLE_VIEW);

/** The profile of the rows in a layer's table. The kernel makes it field by field, for the columns that are looked at. */
export class LayerProfile extends Owner {
  private static readonly byLayer = new WeakMap<LayerModel, LayerProfile>();

  /** It lasts as long as the layer, also while another layer has the table. */
  static of(layer: LayerModel, link: () => KernelLink | null): LayerProfile {
    const profile = LayerProfile.byLayer.get(layer) ?? layer.own(new LayerProfile(layer, link));
    LayerProfile.byLayer.set(layer, profile);
    return profile;
  }

  readonly changed = new Signal<this, void>(this);
  readonly fields = new Map<number, FieldProfile>();
  readonly faults = new Map<number, string>();
  isShown: boolean;
  /** It rises whenever `fields` may have changed. */
  revision = 0;
  private readonly saved: FieldProfile[];
  private readonly picks = new Map<number, PickedFilters>();
  /** By field: the view that its profile is of, or is asked for. */
  private readonly viewKeys = new Map<number, string>();
  private wanted: number[] = [];
  private asked = 0;
  private readonly asking = this.own(
    new LatestTask((message) => this.receive(() => this.faults.set(this.asked, message))),
  );

  private constructor(
    readonly layer: LayerModel,
    private readonly link: () => KernelLink | null,
  ) {
    super();
    this.isShown = layer.info.profile !== undefined;
    this.saved = savedProfiles(layer.info.profile);
    this.followView();
    layer.changed.connect((_layer, change) => {
      if (change === "source") this.receive(() => this.faults.clear());
      else if (change === "view" || change === "tableView") this.receive(() => this.followView());
    }, this);
  }

  toggle(): void {
    this.isShown = !this.isShown;
    this.asking.cancel();
    this.receive(() => this.faults.clear());
  }

  /** Geometry comes last, since it can take minutes. */
  want(fields: number[]): void {
    const isSlow = (field: number): number => Number(this.layer.info.geometryFields.includes(field));
    this.wanted = fields.toSorted((a, b) => isSlow(a) - isSlow(b));
    this.askNext();
  }

  isApplied(field: number, { filters }: Figure): boolean {
    return this.picksOf(field).isApplied(filters?.map((filter) => ({ field, ...filter })));
  }

  apply(field: number, { filters }: Figure): void {
    if (filters) this.picksOf(field).toggle(filters.map((filter) => ({ field, ...filter })));
  }

  private picksOf(field: number): PickedFilters {
    const picks = this.picks.get(field) ?? new PickedFilters(this.layer);
    this.picks.set(field, picks);
    return picks;
  }

  private viewKey(field: number): string {
    return JSON.stringify({ ...WHOLE_VIEW, ...this.picksOf(field).view });
  }

  /** Drops the figures of other rows than those in the table. The saved ones are of all rows. */
  private followView(): void {
    for (const [field, key] of this.viewKeys) {
      if (key === this.viewKey(field)) continue;
      for (const known of [this.viewKeys, this.fields, this.faults]) known.delete(field);
      if (field === this.asked) this.asking.cancel();
    }
    for (const profile of this.saved) {
      if (this.viewKey(profile.field) !== WHOLE_KEY) continue;
      this.fields.set(profile.field, profile);
      this.viewKeys.set(profile.field, WHOLE_KEY);
    }
  }

  private receive(note: () => void): void {
    note();
    this.revision++;
    this.changed.emit();
    this.askNext();
  }

  private askNext(): void {
    const link = this.link();
    const field = this.wanted.find((each) => !this.fields.has(each) && !this.faults.has(each));
    if (!this.isShown || !link || !this.layer.isLive || field === undefined || this.asking.isRunning) return;
    const params = { layer: this.layer.info.id, field: (this.asked = field), view: this.picksOf(field).view };
    this.viewKeys.set(field, this.viewKey(field));
    this.asking.run(
      (signal) => link.request({ panel: "profile", method: "field", params }, signal),
      (profile) => this.receive(() => this.fields.set(field, profile as FieldProfile)),
    );
  }
}
