import { unescape } from "node:querystring";
import { UsageError } from "../errors";
import { type ConnectionContext, readConnection } from "../formats/database/connection";
import type { Connection } from "../formats/database/dialect";
import type { ScratchOption } from "../pipeline/load";

const URL_START = /^(jdbc:)?(postgres(ql)?|mysql|mariadb):\/\//i;

/** The scratch database that the option `sandbox` names for a connection. One for all serves those of its kind. */
export function scratchFor(
  real: Connection,
  option: ScratchOption | undefined,
  context: ConnectionContext,
): Connection | undefined {
  const isForAll = typeof option === "string";
  const given = isForAll ? option : new Map(Object.entries(option ?? {})).get(real.name);
  if (given === undefined) return undefined;
  const scratch = URL_START.test(given) ? connectionAt(given, real, context) : readConnection(given, context);
  if (scratch.dialect === real.dialect) return scratch;
  if (isForAll && scratch.dialect.defaultPort) return undefined;
  throw new UsageError(
    `The option sandbox must name a database of ${real.dialect.label}, as "${real.name}" is one`,
  );
}

export function scratchSecrets(option: ScratchOption | undefined): string[] {
  const urls = (typeof option === "string" ? [option] : Object.values(option ?? {})).filter((text) =>
    URL_START.test(text),
  );
  return urls.flatMap((text) => {
    const url = parsed(text);
    return [url.password, unescape(url.password), url.searchParams.get("password") ?? ""].filter(Boolean);
  });
}

function parsed(text: string): URL {
  const plain = text.replace(/^jdbc:/i, "");
  if (URL.canParse(plain)) return new URL(plain);
  throw new UsageError(
    "The option sandbox has no valid URL. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE.",
  );
}

function connectionAt(text: string, real: Connection, context: ConnectionContext): Connection {
  const { protocol, host, pathname, search, username, password } = parsed(text);
  const scheme = protocol.startsWith("postgres") ? "postgresql" : protocol.slice(0, -1);
  const settings = {
    manualUrl: `jdbc:${scheme}://${host}${pathname}${search}`,
    username: unescape(username),
    password: unescape(password),
  };
  const metadata = { get: () => ({ rdbms: { [scheme]: settings } }) };
  const { dialect, identity, port, database, user, options, ...own } = readConnection("sandbox", {
    ...context,
    metadata,
  });
  return {
    ...real,
    name: own.name,
    host: own.host,
    password: own.password,
    dialect,
    identity,
    port,
    database,
    user,
    options,
  };
}
