/** What today's answer lacks of a release's. Fields may be added, and none may be removed or retyped. */
import { fieldAt, isObject, type Json } from './calls.ts';
import { isLikeEstimate, mayBeAbsent, mayChangeValue } from './exceptions.ts';

const typeOf = (value: Json | undefined): string =>
  value === undefined ? 'missing' : value === null ? 'null' : Array.isArray(value) ? 'list' : typeof value;
const show = (value: Json | undefined): string => (JSON.stringify(value) ?? 'missing').slice(0, 200);
const inside = (path: string, field: string | number): string => (path ? `${path}.${field}` : String(field));

/** For what is read from stored data: every value must be the same, and every list as long. */
function changedValues(released: Json | undefined, today: Json | undefined, path = ''): string[] {
  if (Array.isArray(released) && Array.isArray(today)) {
    if (released.length !== today.length)
      return [`${path} had ${released.length} items, and has ${today.length}`];
    return released.flatMap((item, index) => changedValues(item, today[index], inside(path, index)));
  }
  if (isObject(released) && isObject(today)) {
    return Object.entries(released).flatMap(([field, value]) =>
      changedValues(value, today[field], inside(path, field)),
    );
  }
  const isExcused = typeOf(released) === typeOf(today) && today !== '' && mayChangeValue(path);
  return released === today || isExcused || isLikeEstimate(path, released, today)
    ? []
    : [`${path} was ${show(released)}, and is ${show(today)}`];
}

/**
 * For what is new each time. `samples` are all that the release gave in this place, such as the items of a list. A field
 * is required if they all had it, and a place that was only ever null has no known type.
 */
function changedTypes(samples: (Json | undefined)[], today: Json | undefined, path = ''): string[] {
  const types = new Set(samples.map(typeOf));
  const hasNoKnownType = samples.every((sample) => sample === null || sample === undefined);
  if (samples.length === 0 || (hasNoKnownType && today !== undefined)) return [];
  if ((today === null || today === undefined) && mayBeAbsent(path)) return [];
  if (!types.has(typeOf(today))) return [`${path} was ${[...types].join(' or ')}, and is ${typeOf(today)}`];

  if (Array.isArray(today)) {
    const lists = samples.filter((sample) => Array.isArray(sample));
    if (today.length === 0 && lists.every((list) => list.length > 0) && !mayBeAbsent(path))
      return [`${path} had items, and is empty`];
    return [...new Set(today.flatMap((item) => changedTypes(lists.flat(), item, inside(path, '*'))))];
  }
  if (!isObject(today)) return [];
  const objects = samples.filter(isObject);
  return [...new Set(objects.flatMap(Object.keys))].flatMap((field) =>
    changedTypes(
      objects.map((object) => object[field]),
      today[field],
      inside(path, field),
    ),
  );
}

/** `sameOnly` is that of the call. A status is always held to its value. */
export function findBreaks(released: Json, today: Json, sameOnly: string[] | undefined): string[] {
  if (sameOnly === undefined) return changedValues(released, today);
  return [
    ...changedTypes([released], today),
    ...['status', ...sameOnly].flatMap((path) =>
      changedValues(fieldAt(released, path), fieldAt(today, path), path),
    ),
  ];
}
