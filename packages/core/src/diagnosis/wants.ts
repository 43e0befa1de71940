/** What a diagnosis has looked for that outlines leave out. Its conclusions hold once the hosts have been asked for that. */
import { remember } from '../collections/memo.ts';
import { limits } from '../model/limits.ts';
import type { Sought } from '../model/outline.ts';

/** The rules word a finding from a few ranks' tables. */
const MAX_RANKS = 256;

export interface Wanted {
  /** Their whole tables. */
  ranks: number[];
  /** Local ports, by their host's index. */
  ports: [host: number, ports: number[]][];
  /** These are as in `Sought`, and may be on any host. */
  addresses: string[];
  dialled: string[];
  ofAll: Sought['ofAll'];
}

export class Wants {
  readonly ranks = new Set<number>();
  readonly addresses = new Set<string>();
  readonly dialled = new Set<string>();
  readonly ofAll = new Set<Sought['ofAll'][number]>();
  readonly #ports = new Map<number, Set<number>>();

  addPort(host: number, port: number): void {
    remember(this.#ports, host, () => new Set()).add(port);
  }

  list(): Wanted {
    const some = <Item>(items: Set<Item>): Item[] => [...items].slice(0, limits.outlines.sought);
    return {
      ranks: [...this.ranks].slice(0, MAX_RANKS),
      ports: [...this.#ports].map(([host, ports]) => [host, some(ports)]),
      addresses: some(this.addresses),
      dialled: some(this.dialled),
      ofAll: [...this.ofAll],
    };
  }
}
