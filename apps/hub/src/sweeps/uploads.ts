import { formatBytes, limits, RankwatchError } from '@rankwatch/core';

const FORGOTTEN_AFTER_MS = 600_000;
/** So that uploads with no text are not free. */
const OVERHEAD_LENGTH = 1024;

/** Gathers text that is too long for one request. None of it is stored, and what nobody finishes is forgotten. */
export class Uploads {
  readonly #open = new Map<string, { text: string; at: number }>();

  add(person: string, { upload, offset, text }: { upload: string; offset: number; text: string }): void {
    const [key, at] = [`${upload} ${person}`, Date.now()];
    let held = text.length;
    for (const [other, each] of this.#open) {
      if (at - each.at > FORGOTTEN_AFTER_MS) this.#open.delete(other);
      else held += OVERHEAD_LENGTH + each.text.length;
    }
    const before = offset === 0 ? '' : this.take(person, upload);
    if (before.length !== offset) throw new RankwatchError('usage', 'a piece of the import is missing');
    if (held > limits.uploadLength)
      throw new RankwatchError(
        'usage',
        `imports under way have more than ${formatBytes(limits.uploadLength)} of figures; import fewer files at once`,
      );
    this.#open.set(key, { text: before + text, at });
  }

  take(person: string, upload: string): string {
    const key = `${upload} ${person}`;
    const found = this.#open.get(key);
    this.#open.delete(key);
    if (found) return found.text;
    throw new RankwatchError('usage', 'the hub has lost this import, and stored none of it; import again');
  }
}
