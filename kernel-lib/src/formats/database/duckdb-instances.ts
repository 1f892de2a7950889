import type { DuckDBInstance } from "@duckdb/node-api";
import { access as checkAccess, constants } from "../../system/disk";
import { sqlPath } from "../../system/duckdb";
import { fileFailure } from "../../system/file-errors";
import type { Connection, OpenOptions } from "./dialect";
import type { Driver } from "./duckdb-types";

/** A process must open a file only once while it writes to it, so sessions share it. */
const instances = new Map<string, { opening: Promise<DuckDBInstance>; users: number }>();

export async function borrowInstance(
  { file, options }: Connection,
  { access, scratchFolder = "", confinedTo }: OpenOptions,
  driver: Driver,
): Promise<{ instance: DuckDBInstance; release(): void }> {
  if (file && access !== "write") {
    await checkAccess(file).catch(fileFailure(file));
  }
  const mayShareWithWriter =
    access === "read beside writers" &&
    (await checkAccess(file ?? "", constants.W_OK).then(
      () => true,
      () => false,
    ));
  const isReadOnly =
    options.get("duckdb.read_only") === "true" || (access !== "write" && !mayShareWithWriter);
  const key = file ? `${isReadOnly} ${file}` : String(Math.random());
  const entry = instances.get(key) ?? {
    users: 0,
    opening: driver.DuckDBInstance.create(file, {
      ...(file && isReadOnly && { access_mode: "READ_ONLY" }),
      autoinstall_known_extensions: "false",
      temp_directory: scratchFolder && `${scratchFolder}/duckdb-${instances.size}`,
      memory_limit: options.get("memory_limit") ?? "2GiB",
    }).then((instance) => (confinedTo ? confined(instance, confinedTo) : instance)),
  };
  instances.set(key, entry);
  entry.users++;
  const instance = await entry.opening.catch((error: unknown) => {
    instances.delete(key);
    throw error;
  });
  return {
    instance,
    release() {
      if (--entry.users > 0) return;
      instances.delete(key);
      instance.closeSync();
    },
  };
}

/** DuckDB lets no statement take this back. */
async function confined(instance: DuckDBInstance, folder: string): Promise<DuckDBInstance> {
  const connection = await instance.connect();
  await connection
    .run(`SET allowed_directories = [${sqlPath(folder)}]; SET enable_external_access = false`)
    .finally(() => connection.closeSync());
  return instance;
}
