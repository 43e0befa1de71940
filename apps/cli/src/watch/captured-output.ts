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
    const text = this.#decoder.write(this.#readFrom(front?.capturedOutput));
    const dropped = this.#readFrom(front?.droppedOutput);
    // A byte that was never seen counts as a character.
    this.#end += text.length + (dropped.length > 0 ? Number(dropped.readBigUInt64LE()) : 0);
    this.#text = (this.#text + text).slice(-limits.outputLength);
    return { end: this.#end, text: this.#text };
  }

  #readFrom(descriptor: number | undefined): Buffer {
    try {
      return this.#buffer.subarray(0, descriptor === undefined ? 0 : readSync(descriptor, this.#buffer));
    } catch {
      // EAGAIN: there is nothing new.
      return Buffer.alloc(0);
    }
  }
}
