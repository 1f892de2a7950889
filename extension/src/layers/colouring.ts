import type { LayerSource, LegendClass } from "../../../kernel-lib/src/protocol/requests";
import type { View } from "../../../kernel-lib/src/protocol/view";
import { LatestTask } from "../ui/latest-task";
import { classKey, legendColours } from "./legend-colours";

/** A legend's classes with one colour each. */
export interface ColourBy {
  field: number;
  classes: LegendClass[];
  colours: string[];
}

/** A layer's colours by one field. Its classes follow the rows that the map draws. */
export class Colouring {
  /** Null until the classes are known. */
  colourBy: ColourBy | null = null;
  error: string | null = null;

  private readonly given = new Map<string, string>();
  private readonly chosen = new Map<string, string>();
  private readonly loading = new LatestTask((message) => this.settle(null, message));

  constructor(
    readonly field: number,
    private readonly onChange: () => void,
  ) {}

  get isLoading(): boolean {
    return this.loading.isRunning;
  }

  load(source: LayerSource, view: View): void {
    this.loading.run(
      (signal) => source.legend({ view, field: this.field }, signal),
      (classes) => this.settle(classes, null),
    );
  }

  choose(legendClass: LegendClass, colour: string): void {
    this.chosen.set(classKey(legendClass), colour);
    this.settle(this.colourBy?.classes ?? null, this.error);
  }

  dispose(): void {
    this.loading.cancel();
  }

  private settle(classes: LegendClass[] | null, error: string | null): void {
    const colours = legendColours(classes ?? [], this.given, this.chosen);
    classes?.forEach((legendClass, index) => this.given.set(classKey(legendClass), colours[index]));
    this.colourBy = classes && { field: this.field, classes, colours };
    this.error = error;
    this.onChange();
  }
}
