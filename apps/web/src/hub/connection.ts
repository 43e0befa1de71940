/** Whether the page is up to date. A dead ssh tunnel closes nothing, so that is judged by when the hub was last heard. */
import { create } from 'zustand';

export const SILENT_AFTER_MS = 10_000;
const CHECK_EVERY_MS = 250;
/** A page that has itself stood still gets this long to read what came meanwhile. */
const CATCH_UP_MS = 2000;
/** A hub that restarts is back in seconds, and somebody is waiting for it, so the back-off stays short. */
export const ASK_AGAIN_AFTER_MS = 2000;
/** A request that goes into a dead tunnel is never answered, so one that a page waits for is then made again. */
export const ANSWER_WITHIN_MS = 15_000;
/** A hub with nothing to say is asked for a sign of life. A socket that gives none is replaced, after the page has said so. */
export const KEEP_ALIVE = { enabled: true, intervalMs: 3000, pongTimeoutMs: 12_000 };

interface Connection {
  /** When the hub was last heard, or else first tried. Null while the page is up to date. */
  lostAt: number | null;
  wasHeard: boolean;
}

export const useConnection = create<Connection>(() => ({ lostAt: null, wasHeard: false }));

export const useIsStale = (): boolean => useConnection(({ lostAt }) => lostAt !== null);

export function onReconnected(listener: () => void): () => void {
  return useConnection.subscribe((now, before) => {
    if (now.wasHeard && now.lostAt === null && before.lostAt !== null) listener();
  });
}

export interface ConnectionWatch {
  /** For the client to open its sockets with. */
  WebSocket: typeof WebSocket;
  close(): void;
}

export function watchConnection(): ConnectionWatch {
  let heardAt = Date.now();
  let isWatching = true;
  function lose(): void {
    if (isWatching && useConnection.getState().lostAt === null) useConnection.setState({ lostAt: heardAt });
  }
  function hear(): void {
    heardAt = Date.now();
    const { lostAt, wasHeard } = useConnection.getState();
    if (isWatching && (lostAt !== null || !wasHeard))
      useConnection.setState({ lostAt: null, wasHeard: true });
  }
  // By the wall clock, since a timer stands still while a laptop sleeps.
  let [checkedAt, wokeAt] = [heardAt, 0];
  const check = setInterval(() => {
    const now = Date.now();
    if (now - checkedAt > CATCH_UP_MS) wokeAt = now;
    checkedAt = now;
    if (now - heardAt >= SILENT_AFTER_MS && now - wokeAt >= CATCH_UP_MS) lose();
  }, CHECK_EVERY_MS);

  class WatchedSocket extends WebSocket {
    #isClosed = false;

    constructor(url: string | URL) {
      super(url);
      // A browser would wait minutes for an answer, and try no other socket meanwhile.
      const opening = setTimeout(() => this.close(), SILENT_AFTER_MS);
      this.addEventListener('open', () => clearTimeout(opening));
      this.addEventListener('message', hear);
      this.addEventListener('close', (event) => {
        if (this.#isClosed) return event.stopImmediatePropagation();
        this.#isClosed = true;
        clearTimeout(opening);
        lose();
      });
    }

    /** A browser would wait a minute for the other end to agree, before it reports the socket as closed. */
    override close(code?: number): void {
      const wasOpen = this.readyState === WebSocket.OPEN;
      super.close(code);
      if (wasOpen) this.dispatchEvent(new CloseEvent('close'));
    }
  }

  return {
    WebSocket: WatchedSocket,
    close() {
      isWatching = false;
      clearInterval(check);
      useConnection.setState({ lostAt: null, wasHeard: false });
    },
  };
}
