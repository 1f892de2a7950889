import { JsonReader } from "../../values/json-reader";
import { type Json, type JsonNumber, numberOf } from "./json-tree";

/** The items of the array that `names` lead to, from a text that arrives in pieces. It is read as JSON Input reads it. */
export class ArrayItems {
  private readonly reader: JsonReader<JsonNumber>;
  /** By depth: how many values had the name of that step. */
  private readonly visits: number[] = [];
  private hasArray = false;
  hasRest = false;

  constructor(
    private readonly pieces: AsyncGenerator<string, void>,
    private readonly names: readonly string[],
    onValue?: () => void,
  ) {
    this.reader = new JsonReader("", true, numberOf, onValue);
    this.reader.isPartial = true;
  }

  /** After the last batch: whether the items were those of the whole document, in which a repeated name counts last. */
  get isExact(): boolean {
    return this.hasArray && this.visits.every((count) => count === 1);
  }

  get bareText(): string | undefined {
    return this.reader.bareText;
  }

  async *batches(): AsyncGenerator<Json[], void> {
    try {
      if ((await this.next()) !== (this.names.length > 0 ? "{" : "[")) return;
      yield* this.value(0, true);
      this.hasRest = (await this.next()) !== "";
    } finally {
      await this.pieces.return();
    }
  }

  private async *value(depth: number, isNamed: boolean): AsyncGenerator<Json[], void> {
    const { reader, names } = this;
    if (isNamed) this.visits[depth] = (this.visits[depth] ?? 0) + 1;
    const first = await this.next();
    if (first === "[") {
      const isWanted = isNamed && depth === names.length;
      this.hasArray ||= isWanted;
      for await (const items of this.items(depth + 1)) if (isWanted) yield items;
    } else if (first === "{" && depth < names.length) {
      reader.skip("{");
      for (let next; (next = await this.next()) !== "}";) {
        if (next === "," && reader.skip(",")) continue;
        const name = await this.whole(() => reader.readName());
        yield* this.value(depth + 1, isNamed && name === names[depth]);
        await this.whole(() => reader.endMember());
      }
      reader.skip("}");
    } else await this.whole(() => reader.readValue("}", depth));
  }

  private async *items(depth: number): AsyncGenerator<Json[], void> {
    const { reader } = this;
    const readItem = (): Json | undefined => {
      while (reader.skip(",")) continue;
      return reader.skip("]") ? undefined : reader.readValue("]", depth);
    };
    for (reader.skip("["); ; await this.readMore()) {
      const items: Json[] = [];
      let read = reader.attempt(readItem);
      for (; read?.value !== undefined; read = reader.attempt(readItem)) items.push(read.value);
      yield items;
      if (read) return;
    }
  }

  private next(): Promise<string> {
    return this.whole(() => this.reader.peek());
  }

  private async whole<T>(read: () => T): Promise<T> {
    for (; ; await this.readMore()) {
      const result = this.reader.attempt(read);
      if (result) return result.value;
    }
  }

  /** It doubles the unread text, so that a long value is tried only a few times. */
  private async readMore(): Promise<void> {
    const { reader } = this;
    let text = "";
    while (reader.isPartial && text.length <= reader.unreadLength) {
      const { done, value } = await this.pieces.next();
      if (done) reader.isPartial = false;
      else text += value;
    }
    reader.append(text);
  }
}
