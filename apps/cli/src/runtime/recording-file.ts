import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { limits, messageOf, RankwatchError, type RunState } from '@rankwatch/core';
import { RECORDING_START_BYTES, requireRecordingStart, unpackRecording } from '@rankwatch/hub';

export function readRecordingFile(file: string): RunState {
  try {
    const found = statSync(file);
    if (!found.isFile()) throw new Error('it is not a file');
    if (found.size > limits.recordingBytes)
      throw new Error(`it is larger than ${limits.recordingBytes / 2 ** 20} MiB`);
    requireRecordingStart(readStart(file));
    return unpackRecording(readFileSync(file));
  } catch (error) {
    throw new RankwatchError('usage', `cannot open ${file}: ${messageOf(error)}`, error);
  }
}

function readStart(file: string): Buffer {
  const start = Buffer.alloc(RECORDING_START_BYTES);
  const fd = openSync(file, 'r');
  try {
    return start.subarray(0, readSync(fd, start));
  } finally {
    closeSync(fd);
  }
}
