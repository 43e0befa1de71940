export { nativePath } from './paths.ts';
export { loadSegmentReader, type SegmentReader } from './segment-reader.ts';
export type { SegmentSummary, SegmentTables, SegmentThread } from './segment-schema.ts';
