/** Finds stored runs. The index says which rows may match, and `conditionsOf` which of those do. */
import { parseHostlist, type RunCategory, type RunFilter, type RunListing } from '@rankwatch/core';
import { sql, type RawBuilder } from 'kysely';
import { containing } from './common-words.ts';
import type { Database } from './database.ts';
import { FIELDS, greatestShift, placesWith } from './search-index.ts';
import { encode, fieldTerm, wholeTerm } from './search-terms.ts';
import { letOthersRun } from './slices.ts';
import { parseListing } from './stored-listing.ts';

/** How many rows are checked before the hub does something else. */
const ROWS_PER_SLICE = 2048;
/** The index runs_long has the runs that took longer. */
const LONG_RUN_MS = 86_400_000;

export interface RunQuery extends RunFilter {
  /** Null for everybody's runs. */
  owner: string | null;
  /** Only runs that started before this time. */
  before?: number | undefined;
  limit: number;
  /** How many live runs with no finding the first page has, where newer runs have filled it. By default, all. */
  liveLimit?: number | undefined;
  /** In lower case. */
  words?: string[] | undefined;
  category?: RunCategory | undefined;
}

interface Found {
  row: number;
  startedAt: number;
  listing: RunListing;
}

/** As `isRunOf` and `isListingOf`. */
function conditionsOf(query: RunQuery): RawBuilder<unknown>[] {
  const { owner, before, category, words = [], job, account, partition, host, since, verdict } = query;
  return [
    owner !== null && sql`owner = ${owner}`,
    before !== undefined && sql`started_at < ${before}`,
    category !== undefined && sql`instr(categories, ${category})`,
    ...words.map((word) => sql`instr(search_text, ${word})`),
    host !== undefined && sql`instr(search_text || ' ', ${` ${host.toLowerCase()} `})`,
    job !== undefined &&
      sql`substr(${FIELDS.job} || '_', 1, length(${job}) + 1) IN (${`${job}_`}, ${`${job}+`})`,
    account !== undefined && sql`${FIELDS.account} = ${account}`,
    partition !== undefined && sql`${FIELDS.partition} = ${partition}`,
    since !== undefined && sql`(is_live OR coalesce(ended_at, ${FIELDS.endedAt}) >= ${since})`,
    verdict !== undefined && sql`${verdict} IN (${FIELDS.verdicts})`,
  ].filter((condition) => condition !== false);
}

async function indexQueryOf(database: Database, query: RunQuery): Promise<string> {
  const fields = ['owner', 'job', 'account', 'partition', 'verdict', 'category'] as const;
  const parts = [
    ...fields.flatMap((field) => (query[field] ? fieldTerm(field, query[field]) : [])),
    ...(query.host?.toLowerCase().split(' ') ?? []).map((word) => wholeTerm(encode(word))),
  ];
  for (const word of query.words ?? []) parts.push(...(await containing(database, encode(word))));
  return parts.join(' AND ') || fieldTerm('any');
}

/** The search text has every host as a word, but so may a command or a note. A list that was cut short rules out none. */
function mayHaveRunOn({ hostlist }: RunListing, host: string): boolean {
  try {
    return hostlist !== '' && (hostlist.endsWith('…') || parseHostlist(hostlist).includes(host));
  } catch {
    return hostlist.split(',').includes(host);
  }
}

/** The newest matches among the rows of `source`, which ends in a WHERE clause. */
async function matchesIn(database: Database, query: RunQuery, source: RawBuilder<unknown>): Promise<Found[]> {
  const { host, limit } = query;
  const found: Found[] = [];
  for (let offset = 0; found.length < limit; offset += limit) {
    const { rows } = await sql<Omit<Found, 'listing'> & { listing: string }>`
      SELECT rowid AS row, started_at, listing FROM ${sql.join([source, ...conditionsOf(query)], sql` AND `)}
      ORDER BY started_at DESC, rowid DESC LIMIT ${limit} OFFSET ${offset}`.execute(database);
    for (const row of rows)
      for (const listing of parseListing(row))
        if (host === undefined || mayHaveRunOn(listing, host)) found.push({ ...row, listing });
    if (rows.length < limit) break;
  }
  return found;
}

async function search(database: Database, query: RunQuery): Promise<Found[]> {
  const { limit, before = Infinity, since = -Infinity } = query;
  let page: Found[] = [];
  async function addFrom(source: RawBuilder<unknown>): Promise<void> {
    const all = [...page, ...(await matchesIn(database, query, source))];
    // A run may get its place between two slices.
    page = [...new Map(all.map((each) => [each.listing.id, each])).values()]
      .toSorted((a, b) => b.startedAt - a.startedAt || b.row - a.row)
      .slice(0, limit);
  }
  const pageStart = (): number => page[limit - 1]?.startedAt ?? -Infinity;

  await addFrom(sql`runs INDEXED BY runs_unindexed WHERE place IS NULL`);
  const match = await indexQueryOf(database, query);
  const earliest = since - LONG_RUN_MS;
  let high = Math.min(Number.MAX_SAFE_INTEGER, Math.ceil(before) + (await greatestShift(database)));
  for (let count = limit; ; count = Math.min(4 * count, Math.max(limit, ROWS_PER_SLICE))) {
    // No run started after its place, so one with a lower place cannot get onto a page that is full.
    const low = Math.floor(Math.max(0, earliest, pageStart()));
    const places = low <= high ? await placesWith(database, match, { low, high }, count) : [];
    if (places.length === 0) break;
    await addFrom(sql`runs INDEXED BY runs_by_place
      WHERE place IN (SELECT value FROM json_each(${JSON.stringify(places)}))`);
    if (places.length < count) break;
    high = Math.min(...places) - 1;
    await letOthersRun();
  }
  if (pageStart() < earliest)
    await addFrom(sql`runs INDEXED BY runs_long WHERE ended_at - started_at > ${sql.lit(LONG_RUN_MS)}
      AND ended_at >= ${since} AND started_at < ${earliest}`);
  return page;
}

/** Newest first, without those whose listing is damaged. */
export async function findRuns(database: Database, query: RunQuery): Promise<RunListing[]> {
  const isPlainList = conditionsOf({ ...query, owner: null, before: undefined }).length === 0;
  const found = await (isPlainList
    ? matchesIn(database, query, sql`runs WHERE true`)
    : search(database, query));
  return found.slice(0, query.limit).map(({ listing }) => listing);
}
