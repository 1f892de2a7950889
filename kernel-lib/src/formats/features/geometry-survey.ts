import type { PartType } from "../../geometry/grammar";
import { type Dimensions, extentOf, growExtent, noExtent, type Shape } from "../../geometry/shape";

/** What the shapes of one column have in common. */
export class GeometrySurvey {
  readonly types = new Set<PartType>();
  readonly dimensions = new Set<Dimensions>();
  /** Of the shapes that have a position; 0 is unknown. */
  readonly srids = new Set<number>();
  readonly extent = noExtent();
  private sridOfEmpty = 0;

  add(shape: Shape): void {
    this.types.add(shape.root.type);
    this.dimensions.add(shape.dimensions);
    const extent = extentOf(shape);
    if (!extent) return void (this.sridOfEmpty ||= shape.srid);
    this.srids.add(shape.srid);
    growExtent(this.extent, extent, 2);
  }

  /** The one SRID of all; 0 if it is unknown or they are mixed. */
  get srid(): number {
    return this.srids.size > 1 ? 0 : ([...this.srids][0] ?? this.sridOfEmpty);
  }

  has(ordinate: "Z" | "M"): boolean {
    return [...this.dimensions].some((dimensions) => dimensions.includes(ordinate));
  }
}
