/** Lists of hosts as people write them: `n[01-04,07]`, `a,b`, and the hostfiles of Open MPI and Hydra. */
import { RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { truncate } from './text.ts';
import { formatCount } from './units.ts';

/** It becomes an argument of ssh and of Slurm, so it must not look like an option. */
const HOST_NAME = /^[A-Za-z0-9_][\w.-]{0,252}$/;

export const isHostName = (name: string): boolean => HOST_NAME.test(name);

function refuse(text: string, problem: string): never {
  throw new RankwatchError('usage', `"${truncate(text, 60)}" ${problem}`);
}

function requireRoom(count: number, text: string): void {
  if (count > limits.hostsPerRun) refuse(text, `names more than ${formatCount(limits.hostsPerRun)} hosts`);
}

/** In the order given, each host once. A slot count, as in `n1:4`, is left out. */
export function parseHostlist(text: string): string[] {
  const hosts = new Set<string>();
  addHosts(hosts, text);
  if (hosts.size === 0) refuse(text, 'names no host');
  return [...hosts];
}

/** The first word of each line is a host or a list. What follows, such as `slots=4` or `:4`, is for the launcher. */
export function parseHostfile(text: string): string[] {
  const hosts = new Set<string>();
  let [previous, named] = ['', 0];
  for (const { 0: line, index } of text.matchAll(/\S[^\r\n]*/g)) {
    if (line === previous || line.startsWith('#')) continue;
    previous = line;
    const entry = line
      .replace(/#.*/s, '')
      .replace(/[\s:][\w-]+\s*=.*/s, '')
      .replace(/^[\w.-]+@/, '');
    try {
      const excluded = entry.startsWith('^') ? parseHostlist(entry.trim().slice(1)) : undefined;
      for (const host of excluded ?? []) hosts.delete(host);
      named += (excluded?.length ?? addHosts(hosts, entry)) - 1;
      if (named > limits.hostfileNames)
        refuse(
          entry,
          `brings the file to more than ${formatCount(limits.hostfileNames)} names, repeats included`,
        );
    } catch (error) {
      if (!(error instanceof RankwatchError)) throw error;
      throw new RankwatchError('usage', `line ${1 + countLineBreaks(text, 0, index)}: ${error.message}`);
    }
  }
  if (hosts.size === 0) throw new RankwatchError('usage', 'it names no host');
  return [...hosts];
}

/** Between two offsets. It splits nothing, since a file can have millions of blank lines. */
export function countLineBreaks(text: string, from: number, to: number): number {
  let count = 0;
  for (let at = from; at < to; at++)
    if (text[at] === '\n' || (text[at] === '\r' && text[at + 1] !== '\n')) count++;
  return count;
}

/** Returns how many it names. */
function addHosts(hosts: Set<string>, text: string): number {
  // Repeats count, or a short text could ask for the same hosts without end.
  let count = 0;
  for (const [entry] of text.matchAll(/(?:\[[^[\]]*\]|[^,\s])+/g)) {
    const names = expand(entry.replace(/(?<=[^:]):(\d+|\*)?$/, ''));
    requireRoom((count += names.length), text);
    for (const name of names) {
      if (!isHostName(name)) refuse(entry, 'is not a host name or a list such as n[01-04,07]');
      hosts.add(name);
    }
    requireRoom(hosts.size, text);
  }
  return count;
}

function expand(entry: string): string[] {
  const parts = entry.split(/\[([^[\]]*)\]/);
  if (parts.length > limits.nameLength) refuse(entry, 'is too long for a host name');
  return parts.reduce(
    (names, part, index) => {
      const endings = index % 2 === 0 ? [part] : expandGroup(part, entry);
      requireRoom(names.length * endings.length, entry);
      return names.flatMap((name) => endings.map((ending) => name + ending));
    },
    [''],
  );
}

function expandGroup(group: string, entry: string): string[] {
  let total = 0;
  return group.split(',').flatMap((range) => {
    const [, first, last = first] = /^\s*(\d{1,15})(?:\s*-\s*(\d{1,15}))?\s*$/.exec(range) ?? [];
    if (first === undefined) refuse(entry, `has "${truncate(range, 20)}" where a number or a range belongs`);
    const length = Number(last) - Number(first) + 1;
    if (length < 1) refuse(entry, `has the range ${range}, which runs backwards`);
    requireRoom((total += length), entry);
    return Array.from({ length }, (_, index) => String(Number(first) + index).padStart(first.length, '0'));
  });
}

const naturally = new Intl.Collator('en', { numeric: true });

export function sortHosts(hosts: Iterable<string>): string[] {
  return [...new Set(hosts)].toSorted(naturally.compare);
}

/** `n[01-04,07],login`, which Slurm and `parseHostlist` read back. */
export function formatHostlist(hosts: Iterable<string>): string {
  return foldHosts(sortHosts(hosts));
}

/** The same, of hosts that `sortHosts` has put in order. */
export function foldHosts(sorted: readonly string[]): string {
  const rangesByStem = new Map<string, { first: string; last: string }[]>();
  const plain: string[] = [];
  for (const host of sorted) {
    const digits = /\d{1,15}$/.exec(host)?.[0];
    if (digits === undefined) {
      plain.push(host);
      continue;
    }
    const stem = host.slice(0, -digits.length);
    const ranges = rangesByStem.get(stem) ?? [];
    const open = ranges.at(-1);
    if (open && String(Number(open.last) + 1).padStart(open.first.length, '0') === digits) open.last = digits;
    else ranges.push({ first: digits, last: digits });
    rangesByStem.set(stem, ranges);
  }
  const folded = [...rangesByStem].map(([stem, ranges]) => {
    const text = ranges.map(({ first, last }) => (first === last ? first : `${first}-${last}`)).join(',');
    return /\D/.test(text) ? `${stem}[${text}]` : stem + text;
  });
  return [...folded, ...plain].join(',');
}
