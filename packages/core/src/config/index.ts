/** An entry of its own, so that only a command which finds a configuration file loads a YAML parser. */
export type { Field } from '../formats/file-fields.ts';
export * from './config-file.ts';
export type * from './notifications.ts';
export type * from './sign-in.ts';
