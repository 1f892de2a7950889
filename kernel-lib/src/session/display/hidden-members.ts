/** The members stay out of what is printed and serialised. */
export function withHidden<Target extends object, Members extends object>(
  target: Target,
  members: Members,
): Target & Members {
  for (const key of Reflect.ownKeys(members))
    Object.defineProperty(target, key, { value: Reflect.get(members, key) });
  return target as Target & Members;
}
