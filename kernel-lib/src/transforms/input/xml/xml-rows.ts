import type { RunContext } from "../../../engine/transform";
import { inContext, InspectorError } from "../../../errors";
import { localCopy } from "../../../formats/vfs/files";
import { markupOf } from "../../../formats/xml/xml-markup";
import { ELEMENT, type XmlNode } from "../../../formats/xml/xml-node";
import { XmlReader, type XmlReading } from "../../../formats/xml/xml-reader";
import { xmlFileText } from "../../../formats/xml/xml-text";
import { type Namespaces, XPath } from "../../../formats/xml/xpath";
import { hopDoes } from "../../../values/releases";
import { trimText } from "../../../values/text";
import type { Row, Value } from "../../../values/value";
import { isRejectable } from "../../faults";
import { Doubts } from "../files/doubts";
import { fileFacts, type FileFacts } from "../files/file-facts";
import { DefaultNamespaces } from "./default-namespaces";
import { type LoopReach, reachOf } from "./loop-reach";
import { LoopWindow } from "./loop-window";
import { TOKEN, type XmlColumn, type XmlOptions } from "./xml-options";

/** Where a document came from. */
export interface Origin {
  readonly place: string;
  readonly passed: Row;
  /** The field that held it or named it. */
  readonly field: string | null;
  readonly facts?: FileFacts;
}

/** The characters that Hop's parser surely reads at once. */
const PARSER_BUFFER = 2048;
/** A larger file is streamed, which takes a second reading. */
export const SMALL_FILE_BYTES = 1024 * 1024;

type Pieces = AsyncIterable<string> | string[];

export class XmlRows {
  private count = 0;
  private previous?: readonly Value[];
  private readonly doubts: Doubts;
  private readonly defaults = new DefaultNamespaces();
  private readonly compiled = new Map<string, XPath>();
  private readonly neverFound: Set<XmlColumn>;

  constructor(
    private readonly options: XmlOptions,
    private readonly handlesErrors: boolean,
    private readonly running: RunContext,
  ) {
    this.doubts = new Doubts(running.note);
    this.neverFound = new Set(options.columns);
  }

  get isFull(): boolean {
    return this.options.limit > 0 && this.count >= this.options.limit;
  }

  readText(text: string | null, origin: Origin): Promise<void> {
    return this.guarded(origin, async () => {
      if (text?.startsWith("\ufeff"))
        throw new InspectorError(`${origin.place} starts with a byte-order mark.`);
      await this.readDocument(() => [text ?? ""], origin);
    });
  }

  /** Hop gives the file's name and facts only for files from the settings. */
  readFile(path: string, origin: Origin): Promise<void> {
    return this.guarded(origin, async () => {
      const facts = await fileFacts(path);
      if (facts.size === 0n && this.options.ignoresEmptyFiles) return;
      const isSmall = facts.size >= 0n && facts.size <= SMALL_FILE_BYTES;
      const reach = isSmall || this.options.prune ? undefined : reachOf(this.options);
      const file = reach ? await localCopy(path) : path;
      await this.readDocument(
        () => xmlFileText(file, (own) => encodingOf(own, this.options)),
        origin.field ? origin : { ...origin, facts },
        reach,
      );
    });
  }

  /** Here the document's own encoding counts, whatever is set. */
  readUrl(url: string, origin: Origin): Promise<void> {
    return this.guarded(origin, () => this.readDocument(() => xmlFileText(url, (own) => own), origin));
  }

  noteEmptyFields(): void {
    for (const { field, xpath } of this.count > 0 ? this.neverFound : []) {
      this.running.note(`The XPath "${xpath}" of the field "${field.name}" finds no value in any row.`);
    }
  }

  private async guarded({ passed, field }: Origin, read: () => Promise<void>): Promise<void> {
    try {
      await read();
    } catch (error) {
      const difference = field ? "rejectsXmlFields" : "rejectsXmlFiles";
      if (!this.canReject(error) || !hopDoes(this.options.release, difference)) throw error;
      this.running.output.reject(passed, { description: error.message, field, code: "GetXMLData002" });
    }
  }

  private canReject(error: unknown): error is InspectorError {
    const isStop = this.running.signal.aborted;
    return this.handlesErrors && !isStop && isRejectable(error);
  }

  private async readDocument(pieces: () => Pieces, origin: Origin, reach?: LoopReach): Promise<void> {
    const { loop, prune, keepsComments, namespaceAware } = this.options;
    const { output, signal } = this.running;
    let items = 0;
    let namespace: string | null = null;
    const placed = <T>(action: () => T): T => {
      try {
        return action();
      } catch (error) {
        throw error instanceof InspectorError ? inContext(origin.place, error) : error;
      }
    };
    const emitAll = async (nodes: () => XmlNode[]): Promise<void> => {
      for (const node of placed(nodes)) {
        if (this.isFull) return;
        placed(() => this.emit(node, origin, ++items));
        if (output.full) await output.flush();
      }
    };
    const learning: XmlReading = {
      keepsComments,
      onStart: (element) => {
        if (!element.prefix) namespace ??= element.namespaceURI;
        if (namespaceAware && this.defaults.learn(element)) this.compiled.clear();
      },
    };
    const pruning = (element: XmlNode): boolean => {
      if (!prune || !isAt(element, prune)) return false;
      const nodes = loop === `/${prune.join("/")}` ? [element] : this.loopNodes(reader.document);
      for (const node of nodes) if (!this.isFull) this.emit(node, origin, ++items);
      return true;
    };
    const window =
      reach &&
      new LoopWindow(reach, keepsComments, {
        loopNodes: (document) => this.loopNodes(document),
        nodesAt: (xpath, node) => this.xpath(xpath).nodesAt(node, this.namespacesAt(node)),
      });
    if (window) {
      // Hop knows all namespaces before its first row, and gives no row of a document that is malformed anywhere.
      const survey = new XmlReader({ ...learning, onEnd: () => true, keepsContent: () => false });
      for await (const piece of pieces()) {
        signal.throwIfAborted();
        placed(() => survey.write(piece));
      }
      placed(() => survey.end());
    }
    const reader: XmlReader = new XmlReader(window ?? { ...learning, onEnd: pruning });
    let unread = [loop, ...this.options.columns.map(({ xpath }) => xpath)].some((path) =>
      path.includes("text()"),
    )
      ? PARSER_BUFFER
      : Infinity;
    for await (const piece of pieces()) {
      if ((unread -= piece.length) < 0)
        this.doubts.once(
          "text",
          () =>
            `In a document as long as ${origin.place}, Hop's text() may end early, where its buffer does. Here it does not.`,
        );
      placed(() => reader.write(piece));
      if (window) await emitAll(() => window.take());
      if (this.isFull) return;
      if (prune || window) await output.flush();
    }
    placed(() => reader.end());
    if (!prune && !window) await emitAll(() => this.loopNodes(reader.document));
    const cut = reader.hasCutText && this.options.columns.find(({ xpath }) => xpath.endsWith("text()"));
    if (cut)
      this.doubts.once(
        "cut",
        () =>
          `In Hop, "${cut.xpath}" gives a text only up to its first reference, such as &amp;. Leave out text() to get all of it.`,
      );
    if (items > 0) return;
    const hint =
      namespace && !namespaceAware ? ' It has a default namespace, but "Namespace aware" is off.' : "";
    this.doubts.once("loop", () => `${origin.place} has nothing at the loop XPath "${loop}".${hint}`);
  }

  private loopNodes(document: XmlNode): XmlNode[] {
    return this.xpath(this.options.loop).nodesAt(
      document,
      this.namespacesAt(document.documentElement ?? document),
    );
  }

  private xpath(text: string, keeps = true): XPath {
    const { namespaceAware, loop } = this.options;
    const xpath =
      this.compiled.get(text) ?? new XPath(namespaceAware ? this.defaults.qualify(text, loop) : text);
    if (keeps) this.compiled.set(text, xpath);
    return xpath;
  }

  private namespacesAt(node: XmlNode): Namespaces {
    return (prefix) =>
      this.options.namespaceAware ? this.defaults.byPrefix.get(prefix) : node.lookupNamespaceURI(prefix);
  }

  private emit(node: XmlNode, { passed, facts, place }: Origin, item: number): void {
    const values: Value[] = [];
    try {
      for (const [index, column] of this.options.columns.entries()) {
        const text = trimText(this.textOf(column, node, values), column.trim);
        const value = column.convert(text);
        values.push(text === "" && column.repeats && this.previous ? this.previous[index] : value);
        if (text !== "") this.neverFound.delete(column);
        this.doubts.checkNumber(text, column.field, () => `${place}, item ${item}`);
      }
    } catch (error) {
      if (!this.canReject(error))
        throw error instanceof InspectorError ? inContext(`item ${item}`, error) : error;
      const description = `${place}, item ${item}: ${error.message}`;
      return this.running.output.reject([...passed, ...values], {
        description,
        field: null,
        code: "GetXMLData001",
      });
    }
    this.previous = values;
    this.running.count("Input");
    this.running.output.put(this.options.source.append([...passed, ...values], facts, ++this.count));
  }

  private textOf({ xpath, takesMarkup }: XmlColumn, node: XmlNode, earlier: readonly Value[]): string {
    const { usesTokens, columns } = this.options;
    const filled = !usesTokens
      ? xpath
      : xpath.replace(TOKEN, (_, name: string) => {
          const index = columns.findLastIndex(({ field }) => field.name.toLowerCase() === name.toLowerCase());
          return index < 0 ? name : `'${String(earlier[index] ?? null)}'`;
        });
    const compiled = this.xpath(filled, filled === xpath);
    if (!takesMarkup) return compiled.textAt(node, this.namespacesAt(node));
    const [first] = compiled.nodesAt(node, this.namespacesAt(node));
    return first ? markupOf(first) : "";
  }
}

function isAt(node: XmlNode | null, names: readonly string[]): boolean {
  if (node?.nodeType !== ELEMENT) return names.length === 0;
  return node.localName === names.at(-1) && isAt(node.parentNode, names.slice(0, -1));
}

/** The file's own encoding, or the setting. */
function encodingOf(own: string, { encoding, release }: XmlOptions): string {
  return own.startsWith(encoding) || hopDoes(release, "ignoresXmlEncoding") ? encoding : own;
}
