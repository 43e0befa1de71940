/**
 * Words that many runs have, such as those of the usual verdicts, are indexed only as a whole. Their parts would fill
 * the index, and make nearly every run a candidate for a word that none has. A search looks through these words instead.
 */
import { sql } from 'kysely';
import type { Database } from './database.ts';
import { partTerms, wholeTerm, WORD_BYTES } from './search-terms.ts';

/** A word is common for good, once so many runs of a window have had it. */
const COMMON_FROM_RUNS = 128;
const WINDOW = { runs: 4096, words: 100_000 };
const MOST_COMMON_WORDS = 4096;
/** What is in more of them is in so many runs that checking rows is quicker. */
const MOST_ALTERNATIVES = 64;

export class WordCounter {
  readonly #counts = new Map<string, number>();
  #runs = 0;

  /** Counts the words of these runs, and resolves to all that are common. Call it in the transaction that indexes them. */
  async count(database: Database, runs: Set<string>[]): Promise<Set<string>> {
    const stored = await database.selectFrom('commonWords').select('word').execute();
    const common = new Set(stored.map(({ word }) => word));
    for (const words of runs) {
      if (++this.#runs % WINDOW.runs === 0 || this.#counts.size > WINDOW.words) this.#counts.clear();
      for (const word of words) {
        if (word.length > WORD_BYTES || common.has(word)) continue;
        const count = (this.#counts.get(word) ?? 0) + 1;
        this.#counts.set(word, count);
        if (count < COMMON_FROM_RUNS || common.size >= MOST_COMMON_WORDS) continue;
        common.add(word);
        await database.insertInto('commonWords').values({ word }).execute();
      }
    }
    return common;
  }
}

/** An FTS5 query for the runs whose text may contain the encoded word, or nothing if it would narrow little. */
export async function containing(database: Database, word: string): Promise<string[]> {
  const common = await database
    .selectFrom('commonWords')
    .select('word')
    .where(sql<boolean>`instr(word, ${word})`)
    .limit(MOST_ALTERNATIVES + 1)
    .execute();
  if (word === '' || common.length > MOST_ALTERNATIVES) return [];
  return [`(${[partTerms(word).join(' AND '), ...common.map((each) => wholeTerm(each.word))].join(' OR ')})`];
}
