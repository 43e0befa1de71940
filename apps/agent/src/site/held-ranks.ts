import { closeSync, fstatSync } from 'node:fs';
import { limits } from '@rankwatch/core';
import type { DeathWatch, InspectedProcess } from '@rankwatch/native';
import { readProcLink, readThroughInspector, userOf } from '../host/proc.ts';
import { identify } from '../host/processes.ts';
import type { HandedRank } from './handed-segment.ts';
import { slurmJobOf } from './job-of.ts';

export interface Offer {
  pid: number;
  uid: number;
  /** These are closed with the rank, or at once if it is not taken. */
  segment: number;
  connection?: number;
  inspected?: InspectedProcess | undefined;
}

/** All ranks whose segments a site agent holds, and each user's share of them. */
export class HeldRanks {
  /** With the statuses that only a rank's inspector can read. */
  readonly deaths: DeathWatch;
  readonly #deaths: DeathWatch;
  /** By their segments' inodes. */
  readonly #ranks = new Map<string, HandedRank>();
  readonly #counts = new Map<number, number>();

  constructor(deaths: DeathWatch) {
    this.#deaths = deaths;
    this.deaths = {
      ...deaths,
      take: (pid) => {
        const seen = deaths.take(pid);
        const status = seen?.status ?? this.#ranksOf(pid).at(-1)?.inspected?.exitStatus() ?? null;
        return { atUs: seen?.atUs ?? null, status };
      },
    };
  }

  countOf(uid: number): number {
    return this.#counts.get(uid) ?? 0;
  }

  /** Nothing for a segment that is held already, or a process that has gone or is somebody else's by now. */
  take(offer: Offer): HandedRank | undefined {
    const { pid, uid, segment, connection, inspected } = offer;
    const { dev, ino } = fstatSync(segment, { bigint: true });
    const inode = `${dev}.${ino}`;
    const [process, jobId] = [identify(pid), slurmJobOf(pid) ?? null];
    if (
      !process ||
      userOf(pid) !== uid ||
      this.#ranks.has(inode) ||
      this.countOf(uid) >= limits.site.ranksPerUser
    )
      return void closeOffer(offer);

    const place = /rank\d+-of\d+(?=\.segment)/.exec(readProcLink(`self/fd/${segment}`) ?? '')?.[0];
    const readDirectly = inspected && readThroughInspector(pid, inspected);
    const close = (): void => {
      this.#ranks.delete(inode);
      this.#count(uid, -1);
      if (this.#ranksOf(pid).length === 0) this.#deaths.remove(pid);
      readDirectly?.();
      closeOffer(offer);
    };
    const name = `${inode}-pid${pid}-${place}.segment`;
    const rank = { name, process, uid, jobId, segment, inspected, hasOutlivedRun: false, close };
    this.#ranks.set(inode, rank);
    this.#count(uid, 1);
    this.#deaths.add(pid, connection);
    return rank;
  }

  /** Several, where one program has replaced itself with another. */
  #ranksOf(pid: number): HandedRank[] {
    return [...this.#ranks.values()].filter(({ process }) => process.pid === pid);
  }

  #count(uid: number, change: number): void {
    this.#counts.set(uid, this.countOf(uid) + change);
  }
}

function closeOffer({ segment, connection, inspected }: Offer): void {
  inspected?.forget();
  closeSync(segment);
  if (connection !== undefined) closeSync(connection);
}
