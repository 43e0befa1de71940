import { closeSync } from 'node:fs';
import { RankwatchError } from '@rankwatch/core';
import { loadLibrary } from './library.ts';
import { nativePath } from './paths.ts';

/** As in host/helper/inspector.c. Pages that are never written cost nothing. */
const MAX_BODY_BYTES = 4 * 1024 * 1024;
const ANSWER_WITHIN_MS = 1000;
/** As in host/channel.h. */
const RECEIVED = { closed: -1, nothingYet: 0 };

export interface Message {
  code: number;
  rank: number;
  body: Buffer;
  /** They are the receiver's to close. */
  fds: number[];
}

/** One end of host/channel.h. Its calls block, as reads of /proc do. */
export interface Channel {
  readonly isClosed: boolean;
  /** Nothing if none comes in time. */
  receive(): Message | undefined;
  /** Nothing for a failure. After an answer that was late, every question fails at once until that has come. */
  ask(question: Partial<Message> & { code: number }): Message | undefined;
  close(): void;
}

export interface Channels {
  pair(): [number, number];
  /** Takes the descriptor. */
  open(fd: number): Channel;
}

export function loadChannels(nativeFolder: string): Channels {
  const bind = loadLibrary(nativePath(nativeFolder, 'librankwatch-host.so'));
  const send = bind('bool rw_channel_send(int channel, void *message, void *body)');
  const receiveInto = bind(
    'int rw_channel_receive(int channel, void *message, void *body, int32_t capacity, int ms)',
  );
  const room = Buffer.allocUnsafeSlow(MAX_BODY_BYTES);
  const header = new Int32Array(5);

  function open(fd: number): Channel {
    let [isClosed, isAnswerOwed] = [false, false];
    function close(): void {
      if (!isClosed) closeSync(fd);
      isClosed = true;
    }
    function receive(timeoutMs = ANSWER_WITHIN_MS): Message | undefined {
      const result = isClosed ? RECEIVED.closed : receiveInto(fd, header, room, room.length, timeoutMs);
      if (result === RECEIVED.closed) return void close();
      isAnswerOwed = result === RECEIVED.nothingYet;
      const [code = -1, rank = 0, length = 0, ...fds] = header;
      return isAnswerOwed
        ? undefined
        : { code, rank, body: Buffer.from(room.subarray(0, length)), fds: fds.filter((each) => each >= 0) };
    }
    return {
      get isClosed() {
        return isClosed;
      },
      receive,
      close,
      ask({ code, rank = 0, body = Buffer.alloc(0), fds = [] }) {
        if (isAnswerOwed) receive(0)?.fds.forEach(closeSync);
        if (isAnswerOwed || isClosed) return undefined;
        header.set([code, rank, body.length, fds[0] ?? -1, -1]);
        if (!send(fd, header, body)) return void close();
        const answer = receive();
        return answer && answer.code < 0 ? void answer.fds.forEach(closeSync) : answer;
      },
    };
  }

  return {
    open,
    pair() {
      const ends = new Int32Array(2);
      if (!bind('bool rw_channel_pair(void *ends)')(ends))
        throw new RankwatchError('unavailable', 'cannot make a socket for the helper');
      return [ends[0] ?? -1, ends[1] ?? -1];
    },
  };
}
