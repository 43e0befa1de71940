export type { Principal } from './auth/principal.ts';
export { openDoor, type Door } from './http/door.ts';
export type { AppRouter } from './http/router.ts';
export { serveHub, type HubServer, type ServeOptions } from './http/server.ts';
export { createHub, type Hub, type HubOptions } from './hub.ts';
export type { LiveRun } from './runs/live-run.ts';
export type { ComparedCell, SweepListing, SweepView, Trend } from './sweeps/views.ts';
export { createSecret } from './store/token-store.ts';
export { backUpStore } from './store/backup.ts';
export {
  packRecording,
  RECORDING_START_BYTES,
  requireRecordingStart,
  unpackRecording,
} from './store/recording-file.ts';
