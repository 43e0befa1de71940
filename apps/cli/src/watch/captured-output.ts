import { readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { limits, type Output } from '@rankwatch/core';
import { front } from '../front/connection.ts';

/** As much as the front holds for this process. */
const BUFFER_BYTES = 512 * 1024;

/** Keeps the end of what a job writes to its two streams, from the copy that the front makes. */
export class CapturedOutput {
  /** The output also goes where it would have gone. */
  readonly passesOn: boolean;
  readonly #decoder = new StringDecoder();
  readonly #buffer = Buffer.alloc(BUFFER_BYTES);
  #end = 0;
  #text = '';

  constructor(passesOn: boolean) {
    this.passesOn = passesOn;
  }

  read(): Output {
    const text = this.#decoder.write(this.#buffer.subarray(0, this.#fillBuffer()));
    this.#end += text.length;
    this.#text = (this.#text + text).slice(-limits.outputLength);
    return { end: this.#end, text: this.#text };
  }

  #fillBuffer(): number {
    try {
      return front ? readSync(front.capturedOutput, this.#buffer) : 0;
    } catch {
      // EAGAIN: the job has written nothing new.
      return 0;
    }
  }
}
