import { groupBy } from '../../collections/memo.ts';
import type { CellHistories, CellHistory } from './cell-histories.ts';
import type { SeriesKey } from './records.ts';

type TableKey = Pick<SeriesKey, 'hardware' | 'table' | 'unit'>;

export const isOfTable = (key: TableKey, { hardware, table, unit }: TableKey): boolean =>
  key.table === table && (key.hardware ?? hardware) === hardware && (key.unit ?? unit) === unit;

/** Finds what is stored of a series, whichever name its cell had then. */
export class SeriesMap<Item extends SeriesKey> {
  readonly #histories: CellHistories;
  readonly #items: Map<CellHistory | string, Item[]>;

  constructor(histories: CellHistories, items: readonly Item[]) {
    this.#histories = histories;
    this.#items = groupBy(items, (item) => this.#cellOf(item));
  }

  /** The last, of several. */
  get(key: SeriesKey): Item | undefined {
    return this.#items.get(this.#cellOf(key))?.findLast((item) => isOfTable(item, key));
  }

  /** One that no kept run has goes by its last name. */
  #cellOf(key: SeriesKey): CellHistory | string {
    return this.#histories.find(key) ?? `${key.cell}\n${key.test}`;
  }
}
