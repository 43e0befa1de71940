import type { PythonException } from '@rankwatch/core';
import type { SegmentTables } from '@rankwatch/native';
import { pythonFrame } from './frames.ts';

export function describeException({
  type,
  message,
  frames,
}: NonNullable<SegmentTables['exception']>): PythonException {
  return {
    type,
    message: message || null,
    frames: frames.map(({ name, file, line }) => pythonFrame(name, file, line)),
  };
}
