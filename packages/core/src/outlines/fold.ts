/** From ranks' tables to a fold of their outlines, and back. */
import { runLengthsOf, type RunLengths } from '../model/run-lengths.ts';
import type { RankDetail } from '../model/detail.ts';
import { RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { outlineWith, tableKinds, type Fold, type Outline } from '../model/outline.ts';
import { packRanks } from '../model/rank-runs.ts';
import { renameDetail, shiftRank, type Renaming } from './relative.ts';

/** One rank's part of a fold. */
export interface Outlined {
  rank: number;
  outline: Outline;
  ops: number;
  diedAtUs: number | null;
  tids: number[];
  ids: string[];
  indexes: (number | null)[];
}

/** It leaves nothing out. Nothing for tables that name a rank outside the world, or are too long to be shared. */
export function outlineOf(detail: RankDetail, size: number): Outlined | undefined {
  const tids: number[] = [];
  try {
    const relative = renameDetail(detail, {
      peer(peer) {
        if (peer >= size) throw new RankwatchError('malformed', `rank ${peer} is outside the world`);
        return shiftRank(peer, -detail.rank, size);
      },
      tid: (tid) => tid && (tids.indexOf(tid) + 1 || tids.push(tid)),
    });
    const { rank, ops, threads, requests, communicators, channels, foldedPeers, death, ...rest } = relative;
    const outline = outlineWith({
      rest: tableKinds.rest.of([{ ...rest, death: death && { ...death, atUs: null } }]),
      threads: tableKinds.threads.of(threads),
      requests: tableKinds.requests.of(
        requests.map(({ operation, ...request }) => ({ ...request, ...operation })),
      ),
      communicators: tableKinds.communicators.of(
        communicators.map((entry) => {
          const { id: _, index: __, ...shared } = entry;
          return shared;
        }),
      ),
      channels: tableKinds.channels.of(channels),
      foldedPeers: tableKinds.foldedPeers.of(foldedPeers),
    });
    const [ids, indexes] = [communicators.map(({ id }) => id), communicators.map(({ index }) => index)];
    return tids.length > limits.outlines.ownColumns
      ? undefined
      : { rank, outline, ops, diedAtUs: death?.atUs ?? null, tids, ids, indexes };
  } catch (error) {
    if (error instanceof RankwatchError) return undefined;
    throw error;
  }
}

/** Each fold stays far below the limit of a frame, even if no two of its ranks are alike. */
export function foldsOf(ranks: readonly Outlined[]): Fold[] {
  const parts: Outlined[][] = [];
  let [seen, bytes] = [new Set<Outline>(), Infinity];
  for (const each of ranks.toSorted((a, b) => a.rank - b.rank)) {
    bytes +=
      (seen.has(each.outline) ? 0 : each.outline.bytes) + OWN_BYTES * (each.tids.length + each.ids.length);
    if (bytes > limits.outlines.foldBytes || parts.at(-1)?.length === limits.outlines.ranksPerFold) {
      [seen, bytes] = [new Set(), each.outline.bytes];
      parts.push([]);
    }
    seen.add(each.outline);
    parts.at(-1)?.push(each);
  }
  return parts.map(foldOf);
}

const OWN_BYTES = 32;

function foldOf(ranks: Outlined[]): Fold {
  const places = new Map(
    [...new Set(ranks.map(({ outline }) => outline))].map((each, place) => [each, place]),
  );
  function columns<Value>(valuesOf: (rank: Outlined) => Value[]): RunLengths<Value | null>[] {
    const length = ranks.reduce((most, each) => Math.max(most, valuesOf(each).length), 0);
    return Array.from({ length }, (_, slot) =>
      runLengthsOf(ranks.map((each) => valuesOf(each)[slot] ?? null)),
    );
  }
  return {
    ranks: packRanks(ranks.map(({ rank }) => rank)),
    outlines: [...places.keys()],
    outline: runLengthsOf(ranks.map(({ outline }) => places.get(outline) ?? 0)),
    ops: runLengthsOf(ranks.map(({ ops }) => ops)),
    diedAtUs: runLengthsOf(ranks.map(({ diedAtUs }) => diedAtUs)),
    tids: columns(({ tids }) => tids),
    ids: columns(({ ids }) => ids),
    indexes: columns(({ indexes }) => indexes),
  };
}

/** `place` counts the fold's ranks from 0. */
export function outlinedAt(fold: Fold, place: number, rank: number): Outlined | undefined {
  const outline = fold.outlines[fold.outline.at(place) ?? 0];
  const ids = fold.ids.flatMap((column) => column.at(place) ?? []);
  return (
    outline && {
      rank,
      outline,
      ops: fold.ops.at(place) ?? 0,
      diedAtUs: fold.diedAtUs.at(place) ?? null,
      tids: fold.tids.flatMap((column) => column.at(place) ?? []),
      ids,
      indexes: ids.map((_, slot) => fold.indexes[slot]?.at(place) ?? null),
    }
  );
}

function renamingOf({ rank, tids }: Pick<Outlined, 'rank' | 'tids'>, size: number): Renaming {
  return { peer: (peer) => shiftRank(peer, rank, size), tid: (tid) => tids[tid - 1] ?? 0 };
}

export function unfold(outlined: Outlined, size: number): RankDetail {
  const { rank, outline, ops, diedAtUs, ids, indexes } = outlined;
  const detail = renameDetail(outline.shared, renamingOf(outlined, size));
  const communicators = detail.communicators.flatMap((entry, slot) => {
    const id = ids[slot];
    return id === undefined ? [] : { ...entry, id, index: indexes[slot] ?? null };
  });
  return { ...detail, rank, ops, communicators, death: detail.death && { ...detail.death, atUs: diedAtUs } };
}
