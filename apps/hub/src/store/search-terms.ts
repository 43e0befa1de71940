/**
 * The terms under which the search index lists a run. A run that a query matches has the terms of that query, so the
 * index only narrows down which rows are checked. No term holds ASCII punctuation, so none can be read as FTS5 syntax.
 *
 * SQLite's own trigram tokenizer cannot find a word of one or two letters, nor a whole name.
 * A change to the terms needs a migration that sets `place` to NULL, so that the runs are indexed again.
 */
const PART_BYTES = 3;
export const WORD_BYTES = 64;
const SPACE = 0x20;
/** UTF-8 never has this byte. */
const WHOLE = '\xff';

export type Field = 'any' | 'owner' | 'job' | 'account' | 'partition' | 'verdict' | 'category';

/** FTS5's tokenizer takes digits, letters and whatever is not ASCII as parts of a term. */
const TERM_BYTES = Uint8Array.from({ length: 256 }, (_, byte) =>
  /[\da-z]/.test(String.fromCharCode(byte)) ? byte : byte | 0x80,
);

/** A character for each byte, so what contains a word still does. With `separator`, that byte stays a space. */
function encodeBytes(bytes: Buffer, separator?: number): string {
  for (let at = 0; at < bytes.length; at++)
    if (bytes[at] !== separator) bytes[at] = TERM_BYTES[bytes[at] ?? 0] ?? 0;
  return bytes.toString('latin1');
}

export const encode = (word: string): string => encodeBytes(Buffer.from(word));

/** Encoded, and each once. It overwrites the text. */
export const wordsOf = (text: ArrayBuffer): Set<string> =>
  new Set(encodeBytes(Buffer.from(text), SPACE).split(' '));

export const wholeTerm = (encoded: string): string => WHOLE + encoded.slice(0, WORD_BYTES);

export const fieldTerm = (field: Field, value = ''): string => wholeTerm(encode(`${field}=${value}`));

/** There are so few parts of three digits that a number such as 5000000 would have a great many candidates. */
function numberParts(word: string): string[] {
  const parts: string[] = [];
  for (const digits of word.match(/\d{5,}/g) ?? [])
    for (let at = 0; at + 5 <= digits.length; at++) parts.push(digits.slice(at, at + 5));
  return parts;
}

/** Each word, and but for common words, each of its parts of up to three bytes or of five digits. */
export function termsOfWords(words: Set<string>, common: ReadonlySet<string>): string {
  const terms: string[] = [];
  // FTS5 drops what comes twice, but takes longer over it.
  const seen = new Set<number>();
  for (const word of words) {
    terms.push(wholeTerm(word));
    if (common.has(word)) continue;
    for (const part of numberParts(word)) terms.push(part);
    for (let at = 0; at < word.length; at++) {
      for (let end = at + 1, code = 0; end <= Math.min(word.length, at + PART_BYTES); end++) {
        code = (code << 8) | word.charCodeAt(end - 1);
        if (seen.size < seen.add(code).size) terms.push(word.slice(at, end));
      }
    }
  }
  return terms.join(' ');
}

/** Terms of every word that contains this one and is not common. */
export function partTerms(encoded: string): string[] {
  const word = encoded.slice(0, WORD_BYTES);
  const count = Math.max(1, word.length - PART_BYTES + 1);
  const parts = Array.from({ length: count }, (_, at) => word.slice(at, at + PART_BYTES));
  return [...new Set([...numberParts(word), ...parts])];
}
