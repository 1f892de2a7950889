import type { Charset } from "../charset";

/** Encoded text, one character per byte. Hop encodes each value by itself, and looks for separators in bytes. */
export type ByteText = string;

export function encodeText(text: string, charset: Charset): ByteText {
  return charset.extendsAscii && !/[\u0080-\uffff]/.test(text)
    ? text
    : charset.encode(text).toString("latin1");
}

export interface LineOptions {
  readonly charset: Charset;
  readonly separator: string;
  readonly enclosure: string;
  readonly lineEnd: string;
}

/** Puts encoded values together into delimited lines. */
export class LineFormat {
  readonly separator: ByteText;
  readonly enclosure: ByteText;
  readonly lineEnd: ByteText;

  constructor({ charset, separator, enclosure, lineEnd }: LineOptions) {
    [this.separator, this.enclosure, this.lineEnd] = [separator, enclosure, lineEnd].map((text) =>
      encodeText(text, charset),
    );
  }

  /** As in Hop, a line break is no reason, nor is a separator that starts with the enclosure's first byte. */
  needsEnclosure(value: ByteText): boolean {
    const { separator, enclosure } = this;
    if (enclosure === "") return false;
    return (
      value.includes(enclosure) ||
      (separator !== "" && separator[0] !== enclosure[0] && value.includes(separator))
    );
  }

  enclose(value: ByteText): ByteText {
    const { enclosure } = this;
    return enclosure ? this.encloseAsIs(value.split(enclosure).join(enclosure + enclosure)) : value;
  }

  encloseAsIs(value: ByteText): ByteText {
    return this.enclosure + value + this.enclosure;
  }

  line(values: readonly ByteText[]): ByteText {
    return values.join(this.separator) + this.lineEnd;
  }
}
