import { readSync } from 'node:fs';
import { Socket } from 'node:net';
import { StringDecoder } from 'node:string_decoder';
import { limits, type Output, type RunEvent } from '@rankwatch/core';
import { front } from '../front/connection.ts';

/** As much as the front holds for this process. */
const BUFFER_BYTES = 512 * 1024;
/** Node reads up to 32 of these before it turns to anything else. */
const PIECE_BYTES = 16 * 1024;

/** Gets all of the output, in order, and at the end gives the run what it has found. */
export interface OutputReader {
  write(text: string): void;
  end(lostBytes: number): RunEvent;
}

/** Keeps the end of what a job writes to its two streams, from the copy that the front makes. */
export class CapturedOutput {
  /** The output also goes where it would have gone. */
  readonly passesOn: boolean;
  readonly reader: OutputReader | undefined;
  readonly #decoder = new StringDecoder();
  readonly #buffer = Buffer.alloc(BUFFER_BYTES);
  #copy = front?.capturedOutput;
  #end = 0;
  #lostBytes = 0;
  #text = '';

  constructor(passesOn: boolean, reader?: OutputReader) {
    this.passesOn = passesOn;
    this.reader = reader;
    if (reader && this.#copy !== undefined) this.#follow(this.#copy);
  }

  read(): Output {
    this.#take(this.#readFrom(this.#copy));
    const dropped = this.#readFrom(front?.droppedOutput);
    const lostBytes = dropped.length > 0 ? Number(dropped.readBigUInt64LE()) : 0;
    this.#lostBytes += lostBytes;
    // A byte that was never seen counts as a character.
    this.#end += lostBytes;
    return { end: this.#end, text: this.#text };
  }

  /** After the last `read`. */
  finish(): RunEvent | undefined {
    return this.reader?.end(this.#lostBytes);
  }

  /** The job waits while the copy is full, so it is emptied as it fills. */
  #follow(fd: number): void {
    const callback = (count: number): boolean => {
      this.#take(this.#buffer.subarray(0, count));
      return true;
    };
    const onread = { buffer: this.#buffer.subarray(0, PIECE_BYTES), callback };
    const forget = (): void => void (this.#copy = undefined);
    const options = { fd, writable: false, onread };
    new Socket(options).on('end', forget).on('error', forget).unref();
  }

  #take(bytes: Buffer): void {
    const text = this.#decoder.write(bytes);
    this.reader?.write(text);
    this.#end += text.length;
    this.#text = (this.#text + text).slice(-limits.outputLength);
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
