/** The one judgement of a sweep. Everything that shows a regression or a level reads it from here. */
import { groupBy, remember } from '../../collections/memo.ts';
import { formatSizes } from '../../formats/sizes.ts';
import type { RunRecord, Series, SweepRun } from '../results.ts';
import { slowSizeOf } from './baseline.ts';
import type { CellHistories, CellHistory } from './cell-histories.ts';
import { hasEnoughHistory, levelsOf, type Company } from './levels.ts';
import type { Acceptance, Carried, JudgedCell, Judgement, SlowSize, Standing } from './records.ts';
import { regressionOf } from './regressions.ts';
import { isOfTable } from './series-map.ts';
import {
  byHardware,
  compareStamps,
  hardwareOf,
  tracksOf,
  type Entry,
  type Stamp,
  type Track,
} from './tracks.ts';

interface TableKey {
  hardware: string;
  table: string;
  unit: Series['unit'];
}

/** A cell's tracks, in the groups that are judged together. */
export const trackGroupsOf = (cell: string, entries: readonly Entry[]): [string, Track[]][] =>
  [...byHardware(entries)].map(([hardware, alike]) => [hardware, tracksOf(cell, alike)]);

export interface JudgingOptions {
  /** Oldest first. */
  runs: (Stamp & { isImport: boolean })[];
  histories: CellHistories;
  company: Company;
  acceptances: readonly Acceptance[];
  carried: readonly Carried[];
}

/** Takes one cell at a time, since all of a large sweep's measurements would not fit in memory. */
export class Judging {
  readonly #options: JudgingOptions;
  readonly #judgement: Judgement;
  readonly #places: Map<string, number>;
  readonly #acceptances: Map<CellHistory | undefined, Acceptance[]>;
  readonly #carried: Map<CellHistory | undefined, Carried[]>;

  constructor(options: JudgingOptions) {
    const { runs, histories, acceptances, carried } = options;
    this.#options = options;
    this.#judgement = {
      runs: runs.map(({ run, at }) => ({ run, at, judged: 0, unjudged: 0 })),
      cells: [],
      standing: [],
    };
    this.#places = new Map(runs.map(({ run }, place) => [run, place]));
    this.#acceptances = groupBy(acceptances, (each) => histories.find(each));
    this.#carried = groupBy(carried, (each) => histories.find(each));
  }

  add(history: CellHistory, entries: readonly Entry[]): void {
    const last = history.at(-1);
    if (!last) return;
    const { name: cell, test, cellValues: values } = last.variant;
    const [acceptances, carried] = [this.#acceptances.get(history) ?? [], this.#carried.get(history) ?? []];
    const judged: JudgedCell = { cell, run: last.run, tracks: [] };
    const tables = new Map<string, TableKey & { sizes: Map<number, SlowSize> }>();
    const sizesOf = (key: TableKey): Map<number, SlowSize> =>
      remember(tables, JSON.stringify([key.hardware, key.table, key.unit]), () => ({
        ...key,
        sizes: new Map(),
      })).sizes;
    for (const each of carried) for (const size of each.sizes) sizesOf(each).set(size.sizeBytes, size);

    for (const [hardware, tracks] of trackGroupsOf(cell, entries)) {
      const allLevels = levelsOf(tracks, this.#options.company);
      tracks.forEach((track, index) => {
        const [{ table, unit, sizeBytes, points }, levels = []] = [track, allLevels[index]];
        const key = { hardware, table, unit };
        const acceptance = acceptances.findLast((each) => isOfTable(each, key));
        const sizes = sizesOf(key);
        const slow = slowSizeOf(track, levels, { acceptance, carried: sizes.get(sizeBytes) });
        if (slow) sizes.set(sizeBytes, slow);
        else sizes.delete(sizeBytes);
        this.#count(track);
        judged.tracks.push({
          ...key,
          sizeBytes,
          hasEnoughHistory: hasEnoughHistory(track),
          levels: levels.map(({ from, level }) => ({ from: this.#placeOf(points[from]), level })),
        });
      });
    }

    this.#judgement.cells.push(judged);
    for (const table of tables.values()) {
      const sizes = [...table.sizes.values()].toSorted((a, b) => a.sizeBytes - b.sizeBytes);
      if (sizes.length === 0) continue;
      const caveat = this.#caveatOf(history, entries, table.hardware, sizes);
      const measuredAs = this.#measuredAs(history, entries, table);
      this.#judgement.standing.push({ ...table, cell, test, at: last.at, values, sizes, caveat, measuredAs });
    }
  }

  /** Once every cell has been added. What is carried of cells that no run has any more still stands. */
  finish(): Judgement {
    const orphans = (this.#carried.get(undefined) ?? []).map((each) => ({
      ...each,
      caveat: GONE,
      measuredAs: [],
    }));
    return { ...this.#judgement, standing: [...this.#judgement.standing, ...orphans] };
  }

  #placeOf(stamp: Stamp | undefined): number {
    return this.#places.get(stamp?.run ?? '') ?? -1;
  }

  #count(track: Track): void {
    const kind = hasEnoughHistory(track) ? 'judged' : 'unjudged';
    for (const point of track.points) {
      const run = this.#judgement.runs[this.#placeOf(point)];
      if (run) run[kind]++;
    }
  }

  #measuredAs(history: CellHistory, entries: readonly Entry[], key: TableKey): Standing['measuredAs'] {
    const measuring = entries.filter(
      (entry) =>
        hardwareOf(entry) === key.hardware &&
        entry.series.some(({ table, unit }) => table === key.table && unit === key.unit),
    );
    const runs = new Set(measuring.map(({ run }) => run));
    const names = groupBy(
      history.filter(({ run }) => runs.has(run)),
      ({ variant }) => variant.name,
    );
    return [...names].map(([cell, some]) => ({ cell, runs: some.map((each) => this.#placeOf(each)) }));
  }

  /** Why the latest run says nothing of it, or of some of its sizes. */
  #caveatOf(
    history: CellHistory,
    entries: readonly Entry[],
    hardware: string,
    sizes: SlowSize[],
  ): string | null {
    const { runs, histories } = this.#options;
    const last = history.at(-1);
    const latest = runs.findLast(({ isImport }) => isImport === (last?.variant.test === ''));
    const missing = sizes.filter((size) => size.last.run !== latest?.run);
    if (!last || !latest || missing.length === 0) return null;
    if (last.run !== latest.run && !latest.isImport) {
      const namesake = histories.find({ cell: last.variant.name, test: null, at: latest.at });
      return namesake === history ? GONE : REPLACED;
    }
    const measured = entries.findLast(({ series }) => series.length > 0);
    if (measured && hardwareOf(measured) !== hardware)
      return `It was not measured on the present hardware, ${hardwareOf(measured) || 'which is unknown'}, but on ${hardware || 'unknown hardware'}. ${UNTIL_ACCEPTED}`;
    const which =
      missing.length < sizes.length ? formatSizes(missing.map(({ sizeBytes }) => sizeBytes)) : 'it';
    return `The latest run did not measure ${which}.`;
  }
}

const UNTIL_ACCEPTED = 'It stays listed until it is accepted.';
const GONE = `The sweep no longer has this cell. ${UNTIL_ACCEPTED}`;
const REPLACED = `This cell now runs another test. ${UNTIL_ACCEPTED}`;

/**
 * A run shows the regressions that stand today and had begun by then, so no page or export is at odds with another.
 * One that has not been judged yet shows all.
 */
export function judgedRun(record: RunRecord, { runs, standing }: Judgement): SweepRun {
  const place = runs.findIndex(({ run }) => run === record.id);
  const own = runs[place];
  const regressions = standing.flatMap((each) => {
    const sizes = each.sizes.filter(({ since }) => !own || compareStamps(since, own) <= 0);
    const cell = each.measuredAs.find((name) => name.runs.includes(place))?.cell;
    const regression = regressionOf({ ...each, sizes, cell: cell ?? each.cell });
    return regression ? { ...regression, isInRun: cell !== undefined } : [];
  });
  return { ...record, regressions, judged: own?.judged ?? 0, unjudged: own?.unjudged ?? 0 };
}
