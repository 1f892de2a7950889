// Gets the copy ready for a statement, and runs it there.
import { Refusal } from "../../../errors";
import type { Connection } from "../../../formats/database/dialect";
import { errorCode } from "../../../system/file-errors";
import { described } from "./catalog";
import type { Differences } from "./differences";
import { EXTENSIONS } from "./extensions";
import { Footprint } from "./footprint";
import { type Effects, Observation } from "./observation";
import type { Seat, SharedConnection } from "./shared-connection";
import { atomically } from "./sql";
import type { Parser } from "../../../formats/database/statement-columns";
import type { Statement } from "./statement";

/** The codes for a function, operator or type that is not there. */
const UNDEFINED = ["42883", "42704"];

/** Thrown to take back a run that met tables without their rows. */
class Incomplete extends Error {}

/** One statement of one session. Its methods need the session's turn. */
export class PreparedStatement {
  private known?: { footprint: Footprint; generation: number; hasRows: boolean };

  constructor(
    private readonly statement: Statement,
    private readonly searchPath: readonly string[],
    private readonly session: { readonly seat: Seat; readonly connection: Connection },
    private readonly copy: { readonly shared: SharedConnection; readonly differences: Differences },
    private readonly parser: Parser,
  ) {}

  async prepare(needsRows: boolean): Promise<Footprint> {
    const { shared, differences } = this.copy;
    const { mirror } = shared;
    const { seat, connection } = this.session;
    const { known } = this;
    if (known?.generation === mirror.generation && (known.hasRows || !needsRows)) return known.footprint;
    for (;;) {
      const footprint = new Footprint(mirror.catalog, this.parser, this.statement.mentions, this.searchPath);
      const foreign = footprint.newExtensions.find(
        (name) => name !== "plpgsql" && !EXTENSIONS.includes(name),
      );
      const obstacle = footprint.obstacle ?? (foreign && `The extension ${foreign}`);
      if (obstacle) throw new Refusal(`${obstacle} cannot be rehearsed.`);
      const step =
        shared.missingPrivacy(seat, footprint) ??
        mirror.missingDefinitions(footprint, connection) ??
        (needsRows ? mirror.missingRows(footprint, connection) : undefined);
      if (step) await shared.copy(step);
      else {
        const extensions = footprint.newExtensions.filter((name) => EXTENSIONS.includes(name));
        if (extensions.length > 0) await shared.provide(extensions);
        if (needsRows) await differences.consider(footprint, this.statement);
        this.known = { footprint, generation: mirror.generation, hasRows: needsRows };
        return footprint;
      }
    }
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    const { shared } = this.copy;
    const { seat } = this.session;
    const footprint = await this.prepare(true);
    await shared.enter(seat, footprint);
    const [result, effects] = await (
      footprint.isDynamic
        ? this.observed(footprint, work)
        : work().then((value) => [value, footprint] as const)
    ).catch((error: unknown) => Promise.reject(this.explained(error, footprint)));
    if (effects.defines || footprint.emptied.size > 0) {
      const redefined = new Set([
        ...footprint.redefined,
        ...(footprint.isDynamic && effects.defines ? effects.written : []),
      ]);
      const written = new Set([...footprint.written, ...effects.written]);
      const unfilled = await shared.mirror.note({
        ...footprint,
        redefined,
        written,
        defines: effects.defines,
      });
      seat.transaction?.unfilled.push(...unfilled);
    }
    if (effects.defines) {
      if (seat.transaction) seat.transaction.hasDefined = true;
      this.copy.differences.noteDefinition();
      await shared.noteDefinitions(seat);
    }
    return result;
  }

  /** Runs it again with the rows of the tables that it came to, until it comes to no new one. */
  private async observed<T>(footprint: Footprint, work: () => Promise<T>): Promise<readonly [T, Effects]> {
    const { shared } = this.copy;
    const { seat, connection } = this.session;
    const { mirror, host } = shared;
    const { client } = host;
    for (;;) {
      const { things } = mirror.catalog;
      let before: Observation | undefined;
      let effects: Effects | undefined;
      const missing = (): ReturnType<typeof mirror.missingRows> =>
        effects && mirror.missingRows(effects, connection);
      const isTracked = (): boolean => !seat.transaction || !effects || shared.watches(effects.written);
      const outcome = await atomically(client, seat.transaction !== undefined, async () => {
        before = await Observation.of(client, things);
        const attempt = await atomically(client, true, work).then(
          (result) => ({ result }),
          (error: unknown) => ({ error }),
        );
        effects = (await Observation.of(client, things)).since(before, things);
        if (missing() || !isTracked()) throw new Incomplete();
        return attempt;
      }).catch((error: unknown) => {
        if (!(error instanceof Incomplete)) throw error;
      });
      const seen = effects as Effects;
      for (const { oid } of seen.written) seat.transaction?.tables.add(oid);
      if (outcome && "error" in outcome) throw outcome.error;
      if (outcome) return [outcome.result, { ...seen, defines: seen.defines || footprint.defines }];
      await before?.restoreSequences(client);
      const step = missing();
      if (step) await shared.copy(step);
      await shared.enter(seat, { ...seen, isDynamic: true, losing: seen.written });
    }
  }

  /** What is missing may be in an extension that the copy cannot have. */
  private explained(error: unknown, { names }: Footprint): unknown {
    const { mirror } = this.copy.shared;
    const lacking = mirror.refusalFor(error);
    if (lacking || !UNDEFINED.includes(errorCode(error) ?? "")) return lacking ?? error;
    const extension = names
      .flatMap(({ name, searchPath }) =>
        name.space === "function" ? mirror.source.find(name, searchPath) : [],
      )
      .find(({ kind }) => kind === "extension");
    return extension
      ? new Refusal(`The rehearsal needs ${described(extension)}, which cannot be copied.`)
      : error;
  }
}
