import { createHash } from 'node:crypto';
import { messageOf, limits, RankwatchError, truncate } from '@rankwatch/core';
import {
  hasOnlyZeros,
  importedTablesOf,
  nameTable,
  readTables,
  tablesToName,
  withGivenNames,
  type GivenNames,
  type ImportedFile,
  type Table,
} from '@rankwatch/core/sweeps';
import { say } from '../output/say.ts';
import { readTextFile } from '../runtime/text-file.ts';

const HASHED_AT_ONCE = 65_536;

export interface TableFile {
  tables: Table[];
  imported: ImportedFile;
  takesNames: boolean;
}

/** Says what it leaves out, and throws a usage error that names the file. `date` replaces the file's own. */
export function readTableFile(file: string, given: GivenNames, date: number | undefined): TableFile {
  const { bytes, text, changedAt } = readTextFile(file, limits.importBytes);
  const found = inFile(file, () => readTables(text));
  const usable = found.filter(({ rows, hasWrongData }) => rows.length > 0 || hasWrongData);
  for (const table of found) {
    const empty = usable.length > 0 && !usable.includes(table) && 'it has no row, and is left out';
    const wrong = table.hasWrongData && 'its own check found wrong data, so it counts as failed';
    const zeros = hasOnlyZeros(table) && 'every figure is 0, so it counts as failed';
    for (const warning of [...table.warnings, wrong, zeros, empty])
      if (warning) say(`warning: ${file}, ${nameTable(table)}: ${warning}`);
  }
  if (usable.length === 0) throw new RankwatchError('usage', `${file} ${whyUnusable(text, found)}`);
  const tables = inFile(file, () => withGivenNames(usable, given));
  const imported = {
    file: truncate(file, limits.textLength),
    at: date ?? changedAt,
    textDigest: digestOfText(text),
    bytesDigest: createHash('sha256').update(bytes).digest('hex'),
    isSavedAgain: text.includes('\r\n') || Buffer.byteLength(text) !== bytes.length,
    tables: importedTablesOf(tables),
  };
  return { tables, imported, takesNames: tablesToName(usable, given.areRepeats).length > 0 };
}

function inFile<Result>(file: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new RankwatchError('usage', `${file}: ${messageOf(error)}`, error);
  }
}

function whyUnusable(text: string, found: Table[]): string {
  if (found.length > 0) return 'has the header of a table, but no row that can be read';
  return text.trim() === '' ? 'is empty' : 'has no header of an OSU, IMB or nccl-tests table';
}

/** The same for any encoding and either line end. */
function digestOfText(text: string): string {
  const [hash, trimmed] = [createHash('sha256'), text.trimEnd()];
  for (let start = 0; start < trimmed.length; start += HASHED_AT_ONCE)
    hash.update(trimmed.slice(start, start + HASHED_AT_ONCE).replaceAll('\r', ''), 'utf16le');
  return hash.digest('hex');
}
