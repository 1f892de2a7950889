import { InspectorError } from "../errors";

/** A value that Hop, too, fails to convert. Error handling may send its row to the error stream. */
export class ConversionError extends InspectorError {
  override name = "ConversionError";

  constructor(
    message: string,
    readonly fieldName: string,
  ) {
    super(message);
  }
}
