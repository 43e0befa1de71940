import type { Readable, Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { limits, type Output } from '@rankwatch/core';

/** Keeps the end of what a job writes to its two streams, in the order in which it arrives. */
export class CapturedOutput {
  readonly #passesOn: boolean;
  #end = 0;
  #text = '';

  /** `passesOn`: the output also goes where it would have gone. */
  constructor(passesOn: boolean) {
    this.#passesOn = passesOn;
  }

  get latest(): Output {
    return { end: this.#end, text: this.#text.slice(-limits.outputLength) };
  }

  tap(source: Readable, target: Writable): void {
    const decoder = new StringDecoder();
    source.on('data', (bytes: Buffer) => {
      const text = decoder.write(bytes);
      this.#end += text.length;
      this.#text += text;
      if (this.#text.length > 4 * limits.outputLength) this.#text = this.#text.slice(-limits.outputLength);
    });
    // Where the reader has gone, the job learns of it as it would have.
    if (this.#passesOn) source.pipe(target, { end: false }).on('error', () => source.destroy());
  }
}
