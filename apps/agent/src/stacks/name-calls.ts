import { withCallNamed, type Stack } from '@rankwatch/core';
import type { SegmentSummary } from '@rankwatch/native';

/** Names the MPI call of each thread that, by its segment, was in the same one before and after its stack was taken. */
export function nameCalls(
  threads: Stack['threads'],
  before: SegmentSummary | undefined,
  after: SegmentSummary | undefined,
): Stack['threads'] {
  return threads.map((thread) => {
    const [first, last] = [before, after].map((summary) =>
      summary?.threads.find(({ tid }) => tid === thread.tid),
    );
    // Polls of any kind keep the version.
    const stayed = last?.isInCall && last.state !== 'polling' && last.version === first?.version;
    const call = stayed ? last.operations[0]?.call : undefined;
    return call === undefined ? thread : { ...thread, frames: withCallNamed(thread.frames, call) };
  });
}
