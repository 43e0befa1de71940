export type { Principal } from './auth/principal.ts';
export type { AppRouter } from './http/router.ts';
export { serveHub, type HubServer } from './http/server.ts';
export { createHub, type Hub } from './hub.ts';
export { packRecording, unpackRecording } from './store/recording-file.ts';
