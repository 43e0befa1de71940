import { loadLibrary } from './library.ts';
import { nativePath } from './paths.ts';

/** Null is what the watch came too late to tell. */
export interface SeenDeath {
  /** By the monotonic clock. */
  atUs: number | null;
  /** As waitpid gives it. */
  status: number | null;
}

/** host/deaths.h explains it. */
export interface DeathWatch {
  /** With the connection over which it handed over its segment, if it did. */
  add(pid: number, connection?: number): void;
  remove(pid: number): void;
  /** Nothing for a process that lives, or was never seen alive. Each death is told once. */
  take(pid: number): SeenDeath | undefined;
  close(): void;
}

export function openDeathWatch(nativeFolder: string, runFolder: string | null): DeathWatch {
  const bind = loadLibrary(nativePath(nativeFolder, 'librankwatch-host.so'));
  const add = bind('void rw_deaths_add(void *deaths, int32_t pid)');
  const addConnection = bind('void rw_deaths_add_connection(void *deaths, int32_t pid, int connection)');
  const remove = bind('void rw_deaths_remove(void *deaths, int32_t pid)');
  const take = bind('bool rw_deaths_take(void *deaths, int32_t pid, void *death)');
  let watch = bind('void *rw_deaths_open(const char *folder)')(runFolder);
  return {
    add(pid, connection) {
      if (watch) add(watch, pid);
      if (watch && connection !== undefined) addConnection(watch, pid, connection);
    },
    remove: (pid) => void (watch && remove(watch, pid)),
    take(pid) {
      const death = new Float64Array(2);
      if (!watch || !take(watch, pid, death)) return undefined;
      const [atUs = -1, status = -1] = death;
      return { atUs: atUs < 0 ? null : Math.round(atUs), status: status < 0 ? null : status };
    },
    close() {
      if (watch) bind('void rw_deaths_close(void *deaths)')(watch);
      watch = null;
    },
  };
}
