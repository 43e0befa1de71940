import { gunzipSync, gzipSync } from 'node:zlib';
import {
  limits,
  messageOf,
  RankwatchError,
  readRecording,
  writeRecording,
  type RunState,
} from '@rankwatch/core';

/** A recording as it is stored and saved: gzip around the text form. */
export function packRecording(run: RunState): Buffer {
  return gzipSync(writeRecording(run), { level: 1 });
}

export function unpackRecording(packed: Buffer): RunState {
  return readRecording(unzip(packed));
}

function unzip(packed: Buffer): string {
  try {
    return gunzipSync(packed, { maxOutputLength: limits.recordingBytes }).toString();
  } catch (error) {
    throw new RankwatchError(
      'malformed',
      `this is not a whole rankwatch recording: ${messageOf(error)}`,
      error,
    );
  }
}
