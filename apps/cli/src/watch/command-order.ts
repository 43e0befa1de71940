import type { CapturedOutput } from './captured-output.ts';

export interface CommandOrder {
  command: string[];
  environment: NodeJS.ProcessEnv;
  output: CapturedOutput | undefined;
}

/** What becomes of the job's first process. Signals are given by number. */
export interface CommandListeners {
  onStarted: (pid: number) => void;
  /** `errno` is positive, as in C. */
  onCannotRun: (errno: number) => void;
  /** SIGHUP, SIGINT, SIGQUIT or SIGTERM has come. Returns whether the job is to get it. */
  onCancel: (signal: number) => boolean;
  onExited: (status: number) => void;
  onKilled: (signal: number) => void;
}
