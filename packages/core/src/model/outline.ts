/**
 * In a large step, most ranks' tables travel as outlines, which like ranks share. An outline has all that decides a wait, with each
 * peer counted from the rank itself. `outlines/omissions.ts` says what it leaves out, and docs/architecture.md how that is pulled.
 */
import * as z from 'zod';
import { Interner } from '../collections/interner.ts';
import { readRunLengths, type RunLengths } from './run-lengths.ts';
import {
  channelSchema,
  communicatorSchema,
  foldedPeerSchema,
  rankDetailSchema,
  requestSchema,
  threadSchema,
  type Communicator,
  type RankDetail,
  type Request,
} from './detail.ts';
import { messageOf, RankwatchError } from './error.ts';
import { limits } from './limits.ts';
import { operationSchema, type Operation } from './operation.ts';
import { countRanks, rankRunsSchema, type RankRuns } from './rank-runs.ts';
import { listOf, nameSchema } from './scalars.ts';
import { TableKind, type SharedTable } from './shared-table.ts';

const { rows: MAX_ROWS, ranksPerFold, ownColumns } = limits.outlines;

export const tableKinds = {
  /** One row, with the fields that have no table of their own. */
  rest: new TableKind(
    rankDetailSchema.omit({
      rank: true,
      ops: true,
      threads: true,
      requests: true,
      communicators: true,
      channels: true,
      foldedPeers: true,
    }),
    1,
  ),
  threads: new TableKind(threadSchema, ownColumns),
  requests: new TableKind(requestSchema.omit({ operation: true }).extend(operationSchema.shape), MAX_ROWS),
  communicators: new TableKind(communicatorSchema.omit({ id: true, index: true }), ownColumns),
  channels: new TableKind(channelSchema, MAX_ROWS),
  foldedPeers: new TableKind(foldedPeerSchema, MAX_ROWS),
};

type Tables = { readonly [Name in keyof typeof tableKinds]: ReturnType<(typeof tableKinds)[Name]['read']> };

let lastId = 0;

export class Outline {
  readonly id = ++lastId;
  readonly tables: Tables;
  readonly bytes: number;
  #shared: RankDetail | undefined;

  constructor(tables: Tables) {
    if (tables.rest.rows().length !== 1) refuse('an outline is empty');
    this.tables = tables;
    this.bytes = tablesOf(tables).reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** The tables as they would be of rank 0, with threads 1, 2 and so on, and with no identity on any communicator. */
  get shared(): RankDetail {
    return (this.#shared ??= detailOf(this.tables));
  }
}

/** Outlines that share a table share its rows too. */
function mapRows<Row, Mapped>(change: (row: Row) => Mapped): (table: SharedTable<Row>) => Mapped[] {
  const known = new WeakMap<SharedTable<Row>, Mapped[]>();
  return (table) => {
    const rows = known.get(table) ?? table.rows().map(change);
    known.set(table, rows);
    return rows;
  };
}

/** With all its fields in place, an object is copied many times as fast. */
const restOf = mapRows((rest: ReturnType<Tables['rest']['rows']>[number]): RankDetail => ({
  ...rest,
  rank: 0,
  ops: 0,
  threads: [],
  requests: [],
  communicators: [],
  channels: [],
  foldedPeers: [],
}));
const requestsOf = mapRows(
  ({
    postedBy,
    order,
    awaitedBy,
    active,
    cancelled,
    ...operation
  }: Omit<Request, 'operation'> & Operation): Request => ({
    operation,
    postedBy,
    order,
    awaitedBy,
    active,
    cancelled,
  }),
);
const communicatorsOf = mapRows((entry: Omit<Communicator, 'id' | 'index'>): Communicator => ({
  ...entry,
  id: '',
  index: null,
}));

function detailOf({ rest, threads, requests, communicators, channels, foldedPeers }: Tables): RankDetail {
  return {
    ...(restOf(rest)[0] ?? refuse('an outline is empty')),
    threads: threads.rows(),
    requests: requestsOf(requests),
    communicators: communicatorsOf(communicators),
    channels: channels.rows(),
    foldedPeers: foldedPeers.rows(),
  };
}

export function tablesOf(outline: Tables): SharedTable<unknown>[] {
  const { rest, threads, requests, communicators, channels, foldedPeers } = outline;
  return [rest, threads, requests, communicators, channels, foldedPeers];
}

const outlines = new Interner<Outline>();

/** The same tables give the same object. */
export function outlineWith(tables: Tables): Outline {
  return outlines.get(
    tablesOf(tables)
      .map(({ id }) => id)
      .join(),
    () => new Outline(tables),
  );
}

/** Some ranks of one host. Each column has a value for each rank: first its outline, and then what is the rank's own. */
export interface Fold {
  ranks: RankRuns;
  outlines: Outline[];
  outline: RunLengths<number>;
  ops: RunLengths<number>;
  diedAtUs: RunLengths<number | null>;
  /** An outline numbers its threads from 1, and the first column has the first one's id. */
  tids: RunLengths<number | null>[];
  /** For each row of the communicators, its identity and the rank's place in it. */
  ids: RunLengths<string | null>[];
  indexes: RunLengths<number | null>[];
}

/** Each text and each table once. A table lists its texts, and an outline its tables, by their places. */
export function encodeFold(fold: Fold): unknown {
  const [texts, tables] = [new Map<string, number>(), new Map<SharedTable<unknown>, number>()];
  const listed = fold.outlines.map((outline) =>
    tablesOf(outline.tables).map((table) => placeIn(tables, table)),
  );
  const columns = [...tables.keys()].map((table) => table.fields.map(({ text }) => placeIn(texts, text)));
  return { ...fold, texts: [...texts.keys()], tables: columns, outlines: listed };
}

function placeIn<Item>(places: Map<Item, number>, item: Item): number {
  if (!places.has(item)) places.set(item, places.size);
  return places.get(item) ?? 0;
}

const anyList = (maxLength: number): z.ZodType<unknown[]> =>
  z.custom<unknown[]>(
    (list) => Array.isArray(list) && list.length <= maxLength,
    `it must be a list of at most ${maxLength} items`,
  );

const encodedFoldSchema = z.object({
  ranks: rankRunsSchema,
  texts: anyList(limits.objectsPerFrame),
  tables: anyList(8 * ranksPerFold),
  outlines: anyList(ranksPerFold),
  outline: z.unknown(),
  ops: z.unknown(),
  diedAtUs: z.unknown(),
  tids: anyList(ownColumns),
  ids: anyList(ownColumns),
  indexes: anyList(ownColumns),
});

/** The columns have a value for every rank, so they are checked by hand. */
export const foldSchema = encodedFoldSchema.transform((encoded, context): Fold => {
  try {
    return readFold(encoded);
  } catch (error) {
    if (!(error instanceof RankwatchError)) throw error;
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
});

function refuse(reason: string): never {
  throw new RankwatchError('malformed', reason);
}

const count = (value: unknown): number =>
  typeof value === 'number' && value >= 0 && value < Infinity ? value : refuse('a column must hold counts');
const below =
  (limit: number) =>
  (value: unknown): number =>
    Number.isInteger(value) && count(value) < limit
      ? count(value)
      : refuse(`a column must hold whole numbers below ${limit}`);
const name = (value: unknown): string =>
  typeof value === 'string' && value.length <= limits.nameLength ? value : refuse('a column must hold names');
const orNull =
  <Value>(parse: (value: unknown) => Value) =>
  (value: unknown): Value | null =>
    value === null ? null : parse(value);

function readFold(encoded: z.infer<typeof encodedFoldSchema>): Fold {
  const length = countRanks(encoded.ranks);
  if (length > ranksPerFold) refuse(`a fold can have at most ${ranksPerFold} ranks`);
  const column = <Value>(items: unknown, parse: (value: unknown) => Value): RunLengths<Value> => {
    const read = readRunLengths(items, parse, length);
    return read.length === length ? read : refuse('a column must have a value for each rank');
  };
  const read = createOutlineReader(encoded);
  return {
    ranks: encoded.ranks,
    outlines: encoded.outlines.map(read),
    outline: column(encoded.outline, below(encoded.outlines.length)),
    ops: column(encoded.ops, count),
    diedAtUs: column(encoded.diedAtUs, orNull(count)),
    tids: encoded.tids.map((items) => column(items, orNull(below(2 ** 32)))),
    ids: encoded.ids.map((items) => column(items, orNull(name))),
    indexes: encoded.indexes.map((items) => column(items, orNull(below(limits.ranks)))),
  };
}

/** No table has so many columns, and no outline so many tables. */
const MAX_PLACES = 64;

function createOutlineReader(encoded: z.infer<typeof encodedFoldSchema>): (listed: unknown) => Outline {
  const placesOf = (list: unknown): unknown[] =>
    Array.isArray(list) && list.length <= MAX_PLACES
      ? list
      : refuse('an outline names a table that it lacks');
  const textAt = (place: unknown): string => {
    const text = typeof place === 'number' ? encoded.texts[place] : undefined;
    return typeof text === 'string' ? text : refuse('a table names a column that it lacks');
  };
  function reader<Row extends Record<string, unknown>>(
    kind: TableKind<Row>,
  ): (place: unknown) => SharedTable<Row> {
    const known: SharedTable<Row>[] = [];
    return (place) => {
      const index = below(encoded.tables.length)(place);
      return (known[index] ??= kind.read(placesOf(encoded.tables[index]).map(textAt)));
    };
  }
  const [rest, threads, requests, communicators, channels, foldedPeers] = [
    reader(tableKinds.rest),
    reader(tableKinds.threads),
    reader(tableKinds.requests),
    reader(tableKinds.communicators),
    reader(tableKinds.channels),
    reader(tableKinds.foldedPeers),
  ] as const;
  return (listed) => {
    const places = placesOf(listed);
    return outlineWith({
      rest: rest(places[0]),
      threads: threads(places[1]),
      requests: requests(places[2]),
      communicators: communicators(places[3]),
      channels: channels(places[4]),
      foldedPeers: foldedPeers(places[5]),
    });
  };
}

/** What a host's outlines should not leave out, since a diagnosis looks for it. */
export const soughtSchema = z.object({
  /** The endpoints that have one of these local ports, or one of these addresses. */
  ports: listOf(z.int().min(0).max(65_535), limits.outlines.sought),
  addresses: listOf(nameSchema, limits.outlines.sought),
  /** All connections of the ranks that have dialled one of these IPs. */
  dialled: listOf(nameSchema, limits.outlines.sought),
  /** Of every rank: its own addresses, or the sizes of its channels' last messages. */
  ofAll: listOf(z.enum(['addresses', 'sizes']), 2),
});
export type Sought = z.infer<typeof soughtSchema>;
