import { constants, gunzipSync, gzipSync } from 'node:zlib';
import {
  codeOf,
  decodeText,
  limits,
  messageOf,
  RankwatchError,
  readRecording,
  startsLikeRecording,
  writeRecording,
  type RunState,
} from '@rankwatch/core';

/** Enough to hold the signature, and too little to inflate to much. */
export const RECORDING_START_BYTES = 2048;

/** A recording as it is stored and saved: gzip around the text form. */
export function packRecording(run: RunState, withSource = false): Buffer {
  return gzipSync(writeRecording(run, 0, true, withSource), { level: 1 });
}

/** It also takes the text form, since browsers and mail programs unpack files unasked. */
export function unpackRecording(packed: Buffer): RunState {
  requireRecordingStart(packed);
  if (!isGzip(packed)) return readRecording(decodeText(packed));
  try {
    return readRecording(unzip(packed, constants.Z_FINISH));
  } catch (error) {
    if (!(error instanceof RankwatchError && codeOf(error.cause) === 'Z_BUF_ERROR')) throw error;
    return readRecording(unzip(packed, constants.Z_SYNC_FLUSH), true);
  }
}

/** Refuses a foreign file by its first bytes, however large it is. */
export function requireRecordingStart(bytes: Buffer): void {
  const start = bytes.subarray(0, RECORDING_START_BYTES);
  const text = isGzip(start) ? unzip(start, constants.Z_SYNC_FLUSH) : decodeText(start);
  if (startsLikeRecording(text.slice(0, RECORDING_START_BYTES))) return;
  const isBarelyBegun =
    isGzip(start) &&
    text.length < 32 &&
    '{"format":"rankwatch-recording"'.startsWith(text) &&
    start.length < RECORDING_START_BYTES;
  const cause =
    bytes.length === 0
      ? 'it is empty'
      : isBarelyBegun
        ? 'it is cut off before its header, or empty'
        : 'this is not a rankwatch recording';
  throw new RankwatchError('malformed', cause);
}

const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

function unzip(packed: Buffer, finishFlush: number): string {
  try {
    return decodeText(gunzipSync(packed, { maxOutputLength: limits.recordingBytes, finishFlush }));
  } catch (error) {
    const isTooLarge = codeOf(error) === 'ERR_BUFFER_TOO_LARGE';
    const cause = isTooLarge
      ? `it unpacks to more than ${limits.recordingBytes / 2 ** 20} MiB`
      : `the recording is damaged: ${messageOf(error)}`;
    throw new RankwatchError('malformed', cause, error);
  }
}
