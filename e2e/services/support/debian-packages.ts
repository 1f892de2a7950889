import { execFileSync, spawnSync } from "node:child_process";

export const isRoot = process.getuid?.() === 0;

/** Installs Debian's packages, or gives the reason why it cannot. */
export function installPackages(packages: string[]) {
  if (!isRoot || spawnSync("apt-get", ["--version"]).error) {
    return `only root can install ${packages.join(", ")}, with apt-get`;
  }
  // At run level 1 the packages start no servers of their own.
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive", RUNLEVEL: "1" };
  const apt = (...words: string[]) =>
    execFileSync("apt-get", ["-qq", "-o", "DPkg::Lock::Timeout=300", ...words], { env });
  apt("update");
  apt("install", "--yes", "--no-install-recommends", ...packages);
  return undefined;
}
