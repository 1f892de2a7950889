import { Batch } from "../../columns/batch";
import { ValueColumn } from "../../columns/column";
import type { Output } from "../../engine/transform";
import type { Value } from "../../values/value";

/** Fewer are cheaper as rows. */
const FEWEST_IN_COLUMNS = 16;

/** The rows of a batch that a script has finished. Their other fields are passed on as they came, undecoded. */
export class AnsweredRows {
  private places: number[] = [];
  private results: Value[][] = [];

  /** `positions` are those of the results among the output's fields. */
  constructor(private readonly positions: readonly number[]) {}

  add(place: number, results: Value[]): void {
    this.places.push(place);
    this.results.push(results);
  }

  putInto(output: Output, batch: Batch): void {
    const { places, results, positions } = this;
    [this.places, this.results] = [[], []];
    if (places.length >= FEWEST_IN_COLUMNS) {
      const columns = (places.length === batch.length ? batch : batch.take(places)).lendAll();
      positions.forEach(
        (position, at) => (columns[position] = new ValueColumn(results.map((own) => own[at]))),
      );
      return output.putBatch(Batch.ofColumns(places.length, columns));
    }
    for (const [index, place] of places.entries()) {
      const row = [...batch.row(place)];
      positions.forEach((position, at) => (row[position] = results[index][at]));
      output.put(row);
    }
  }
}
