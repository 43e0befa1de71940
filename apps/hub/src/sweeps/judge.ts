import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  companyOf,
  hasEnoughHistory,
  noisesOf,
  regressionsOf,
  tracksOf,
  type Company,
  type Regression,
  type SweepRun,
  type Track,
} from '@rankwatch/core/sweeps';
import type { StoredSweep, SweepStore } from '../store/sweep-store.ts';

/** A cell's series, each from its accepted baseline on. */
export async function judgedTracks(
  store: SweepStore,
  { name, baselines }: StoredSweep,
  cell: string,
): Promise<Track[]> {
  return tracksOf(cell, await store.history(name, cell)).map((track) => {
    const fromAt =
      baselines.findLast((each) => each.cell === cell && each.table === track.table)?.fromAt ?? 0;
    return { ...track, points: track.points.filter(({ at }) => at >= fromAt) };
  });
}

export type Judgement = Pick<SweepRun, 'regressions' | 'judged' | 'unjudged'> & { company: Company };

/** It reads each cell's history twice, since a large sweep's would not fit in memory, and lets the hub work in between. */
export async function judge(
  store: SweepStore,
  sweep: StoredSweep,
  cells: string[],
  closing: AbortSignal,
): Promise<Judgement> {
  const tracksIn = async (cell: string): Promise<Track[]> => {
    await nextTurn(undefined, { signal: closing });
    return judgedTracks(store, sweep, cell);
  };
  const noises = [];
  for (const cell of cells) noises.push(...noisesOf(await tracksIn(cell)));
  const company = companyOf(noises);
  const regressions: Regression[] = [];
  let unjudged = 0;
  for (const cell of cells) {
    const tracks = await tracksIn(cell);
    regressions.push(...regressionsOf(tracks, company));
    unjudged += tracks.filter((track) => !hasEnoughHistory(track)).length;
  }
  return { regressions, judged: noises.length, unjudged, company };
}
