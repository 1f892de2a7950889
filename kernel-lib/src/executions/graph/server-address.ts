import { InspectorError } from "../../errors";
import type { Settings } from "../settings";

export interface ServerAddress {
  readonly url: URL;
  readonly username: string;
  readonly password: string;
  readonly isEncrypted: boolean;
  readonly trustsAll: boolean;
  readonly database: string;
}

/** Reads the Neo4j connection that a location names. */
export function serverAddress(location: Settings): ServerAddress {
  const settings = location.named("connection", "neo4j-connection");
  const isOn = (key: string): boolean => {
    const variable = settings.context.variables.resolve(String(settings.raw(`${key}Variable`) ?? ""));
    return /^(y|yes|true)$/i.test(variable) || (!/^(n|no|false)$/i.test(variable) && settings.flag(key));
  };
  const isAutomatic = isOn("automatic");
  const [manualUrl] = [settings.raw("manualUrls") ?? []].flat();
  const fromParts = (): string => {
    const [server, port] = [settings.required("server").split(",")[0].trim(), settings.text("boltPort")];
    const scheme = settings.text("protocol") || (isAutomatic || isOn("routing") ? "neo4j" : "bolt");
    const policy = !isAutomatic && isOn("routing") && settings.text("routingPolicy");
    return `${scheme}://${server}${port && !server.includes(":") ? `:${port}` : ""}${policy ? `?${new URLSearchParams({ policy })}` : ""}`;
  };
  const url = manualUrl ? settings.resolve(String(manualUrl)) : fromParts();
  if (!URL.canParse(url) || !new URL(url).hostname)
    throw new InspectorError("The address of its connection is malformed.");
  return {
    url: new URL(url),
    username: settings.text("username"),
    password: settings.secret("password"),
    isEncrypted: !isAutomatic && isOn("usingEncryption"),
    trustsAll: isOn("trustAllCertificates"),
    database: settings.text("databaseName"),
  };
}
