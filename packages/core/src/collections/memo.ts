/** The map's value for `key`, made and kept on first use. */
export function remember<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  const known = map.get(key);
  if (known !== undefined) return known;
  const made = make();
  map.set(key, made);
  return made;
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Keeps what `compute` gives for an object for as long as its `versionOf` stays the same. */
export function keptWhile<Subject extends object, Value>(
  compute: (subject: Subject) => Value,
  versionOf: (subject: Subject) => unknown,
): (subject: Subject) => Value {
  const known = new WeakMap<Subject, { version: unknown; value: Value }>();
  return (subject) => {
    const [last, version] = [known.get(subject), versionOf(subject)];
    if (last && last.version === version) return last.value;
    const value = compute(subject);
    known.set(subject, { version, value });
    return value;
  };
}
