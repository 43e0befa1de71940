export type { Principal } from './auth/principal.ts';
export type { AppRouter } from './http/router.ts';
export { serveHub, type HubServer, type ServeOptions } from './http/server.ts';
export { createHub, type Hub, type HubOptions } from './hub.ts';
export type { ComparedCell, SweepListing, SweepView } from './sweeps/views.ts';
export type { Trend } from './sweeps/trend.ts';
export { backUpStore } from './store/backup.ts';
export {
  packRecording,
  RECORDING_START_BYTES,
  requireRecordingStart,
  unpackRecording,
} from './store/recording-file.ts';
export type { Overview } from './runs/overview.ts';
