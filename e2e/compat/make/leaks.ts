/** Finds names of the machine that made the fixtures, also inside compressed files and the database's recordings. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** Compressed bytes spell any short name by chance, so only lasting stretches of text count. */
function textsIn(bytes: Buffer): string[] {
  const texts = (isGzip(bytes) ? gunzipSync(bytes) : bytes).toString('latin1').match(/[ -~]{24,}/g) ?? [];
  // What `runs.recording` gives: gzip in base64.
  return texts.flatMap((text) =>
    text
      .split(/(H4sI[\w+/=]+)/)
      .flatMap((part, at) => (at % 2 ? textsIn(Buffer.from(part, 'base64')) : part)),
  );
}

/** `blobs` are the database's, which its pages hold in pieces. */
export function findLeaks(folder: string, blobs: Buffer[], names: string[]): string[] {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    statSync(join(folder, file)).isFile(),
  );
  const contents = [
    ...files.map((file) => ({ place: file, bytes: readFileSync(join(folder, file)) })),
    ...blobs.map((bytes) => ({ place: 'a recording in the database', bytes })),
  ];
  return contents.flatMap(({ place, bytes }) => {
    const text = textsIn(bytes).join('\n');
    return names.flatMap((name) => {
      const word = `(?<![\\w.-])${name.replace(/\W/g, '\\$&')}(?![\\w-])`;
      const found = new RegExp(word).exec(text);
      return found ? `${place}: ${text.slice(Math.max(0, found.index - 40), found.index + 80)}` : [];
    });
  });
}
