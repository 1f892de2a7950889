import { concatRows, type Row } from "../../values/value";

/** Every way to take one row of each list, joined into one. */
export class Combinations {
  private readonly positions: number[];
  private isDone: boolean;

  constructor(
    private readonly lists: readonly (readonly Row[])[],
    /** The list whose row changes with every step. */
    private readonly fastest: "first" | "last",
  ) {
    this.positions = lists.map(() => 0);
    this.isDone = lists.some(({ length }) => length === 0);
  }

  next(): Row | undefined {
    if (this.isDone) return undefined;
    const { lists, positions } = this;
    let row = lists[0]?.[positions[0]] ?? [];
    for (let list = 1; list < lists.length; list++) row = concatRows(row, lists[list][positions[list]]);
    this.isDone = !this.advance();
    return row;
  }

  private advance(): boolean {
    const { lists, positions } = this;
    for (let step = 0; step < lists.length; step++) {
      const list = this.fastest === "first" ? step : lists.length - 1 - step;
      if (++positions[list] < lists[list].length) return true;
      positions[list] = 0;
    }
    return false;
  }
}
