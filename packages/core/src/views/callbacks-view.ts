import { groupBy } from '../collections/memo.ts';
import { formatRanks } from '../formats/ranks.ts';
import { lacksCallback } from '../model/detail.ts';
import type { Callback } from '../model/fabric.ts';
import { isOpen } from '../model/finding.ts';
import { RankSet } from '../model/rank-set.ts';
import { latestTraits, type StepState } from '../state/step-state.ts';
import { someRanksWithTables } from './ranks-with-tables.ts';

/** Up to this many ranks have a row each. */
const RANKS_APART = 8;
const MAX_ROWS = 24;
const MAX_COLUMNS = 12;

/** `missing`: peers need the transport, and nothing drives it. `idle`: not registered, and not known to be needed. */
export type Registration = 'registered' | 'missing' | 'idle';

export interface CallbackCell {
  registration: Registration;
  /** Summed over the row's ranks. Null where that of any is not known. */
  calls: number | null;
  events: number | null;
}

export interface CallbackRow {
  ranks: string;
  firstRank: number;
  count: number;
  isSelected: boolean;
  /** Null where these ranks do not have that callback. */
  cells: (CallbackCell | null)[];
}

export interface CallbacksView {
  columns: Pick<Callback, 'name' | 'transport'>[];
  /** Those that miss one first. */
  rows: CallbackRow[];
  /** Ranks whose callbacks are known. */
  rankCount: number;
  hasTables: boolean;
}

export function callbacksView(step: StepState, selected?: number): CallbacksView {
  const blamed = new RankSet(
    step.findings
      .filter((each) => isOpen(each) && each.kind === 'progress-missing')
      .flatMap(({ culprits }) => culprits),
  );
  const ranks = someRanksWithTables(step, lacksCallback).flatMap((rank) => {
    const callbacks = latestTraits(step, rank)?.callbacks;
    return callbacks?.length ? { rank, callbacks } : [];
  });
  // A callback that never registered has only its transport's word for its name.
  const keyOf = ({ name, transport }: Pick<Callback, 'name' | 'transport'>): string => transport || name;
  const columns = [
    ...groupBy(
      ranks.flatMap(({ callbacks }) => callbacks),
      keyOf,
    ).values(),
  ]
    .flatMap((alike) => alike.find(({ registered }) => registered) ?? alike[0] ?? [])
    .map(({ name, transport }) => ({ name, transport }))
    .toSorted((a, b) => Number(a.transport === '') - Number(b.transport === ''))
    .slice(0, MAX_COLUMNS);
  const usedSomewhere = new Set(
    ranks.flatMap(({ callbacks }) => callbacks.filter(({ registered }) => registered)).map(keyOf),
  );

  const perRank = ranks.map(({ rank, callbacks }) => {
    const unregistered = callbacks.filter(({ serves, registered }) => serves !== null && !registered);
    const suspects = unregistered.filter((each) => usedSomewhere.has(keyOf(each)));
    const needed = blamed.has(rank)
      ? suspects.length > 0
        ? suspects
        : unregistered
      : unregistered.filter(({ serves }) => serves === 'peers');
    const cells = columns.map((column) =>
      cellOf(
        callbacks.filter((each) => keyOf(each) === keyOf(column)),
        needed,
      ),
    );
    return { rank, cells };
  });
  const groups = groupBy(perRank, ({ rank, cells }) =>
    ranks.length <= RANKS_APART ? rank : cells.map((cell) => cell?.registration).join(),
  );
  const rows = [...groups.values()].map((alike): CallbackRow => ({
    ranks: formatRanks(
      alike.map(({ rank }) => rank),
      4,
    ),
    firstRank: alike[0]?.rank ?? 0,
    count: alike.length,
    isSelected: alike.some(({ rank }) => rank === selected),
    cells: columns.map((_, column) => sumCells(alike.flatMap(({ cells }) => cells[column] ?? []))),
  }));
  const misses = ({ cells }: CallbackRow): number =>
    Number(cells.some((cell) => cell?.registration === 'missing'));
  return {
    columns,
    rows: rows.toSorted((a, b) => misses(b) - misses(a) || a.count - b.count).slice(0, MAX_ROWS),
    rankCount: ranks.length,
    hasTables: step.details.size + step.outlines.count > 0,
  };
}

function cellOf(callbacks: Callback[], needed: Callback[]): CallbackCell | null {
  const isMissing = callbacks.some((each) => needed.includes(each));
  const registration = isMissing
    ? 'missing'
    : callbacks.some(({ registered }) => registered)
      ? 'registered'
      : 'idle';
  return sumCells(callbacks.map(({ calls, events }) => ({ registration, calls, events })));
}

function sumCells(cells: CallbackCell[]): CallbackCell | null {
  const sum = (field: 'calls' | 'events'): number | null =>
    cells.some((cell) => cell[field] === null)
      ? null
      : cells.reduce((total, cell) => total + (cell[field] ?? 0), 0);
  return cells[0]
    ? { registration: cells[0].registration, calls: sum('calls'), events: sum('events') }
    : null;
}
