/** Which ends a set of bad links has in common. The answer depends on neither the links' order nor the ends' names. */
import { groupBy } from '../collections/memo.ts';

export interface Blame<Link> {
  /** Each end at fault, with the links that it explains. */
  byEnd: Map<string, Link[]>;
  /** Either end would explain these equally well. */
  undecided: Link[];
}

/**
 * Takes the ends with the most bad links, and so on until none is left. Of several with as many, an end is at fault
 * only if it has a link that none of the others explains. A link has one end or two.
 */
export function blame<Link extends { ends: readonly string[] }>(links: readonly Link[]): Blame<Link> {
  const all = linksByEnd(links);
  const left = new Map([...all].map(([end, own]) => [end, new Set(own)]));
  const result: Blame<Link> = { byEnd: new Map(), undecided: [] };
  for (;;) {
    const most = Math.max(0, ...[...left.values()].map(({ size }) => size));
    if (most === 0) return result;
    const worst = new Map([...left].flatMap(([end, own]) => (own.size === most ? [[end, [...own]]] : [])));
    const guilty = [...worst].filter(([end, own]) =>
      own.some(({ ends }) => ends.every((other) => other === end || !worst.has(other))),
    );
    const explained = new Set((guilty.length > 0 ? guilty : [...worst]).flatMap(([, own]) => own));
    for (const [end] of guilty) result.byEnd.set(end, all.get(end) ?? []);
    for (const link of explained) {
      if (guilty.length === 0) result.undecided.push(link);
      for (const end of link.ends) left.get(end)?.delete(link);
    }
  }
}

export function linksByEnd<Link extends { ends: readonly string[] }>(
  links: readonly Link[],
): Map<string, Link[]> {
  const ends = links.flatMap((link) => link.ends.map((end) => ({ end, link })));
  return new Map(
    [...groupBy(ends, ({ end }) => end)].map(([end, own]) => [end, own.map(({ link }) => link)]),
  );
}
